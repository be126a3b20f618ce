"""A project that is ready to test mutants. It stays where it was built, and tasks are sent to it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property

from core.campaign.judging.judge import Judge, RebuildJudge, SwitchJudge
from core.campaign.options import Options, Strategy
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import learn_reach
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.scheduler import Scheduler
from core.campaign.storage.evidence import Evidence
from core.campaign.timing import Timing
from core.campaign.tool import PlainBuild
from core.campaign.trial import TestId
from core.mutation.equivalence import Prover

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedProject:
    plain: PlainBuild
    scheduler: Scheduler
    baseline: Baseline
    switched: SwitchedMutants
    options: Options
    timing: Timing

    @cached_property
    def reference_judge(self) -> RebuildJudge:
        return RebuildJudge(self.plain.analysis, self.baseline)

    @cached_property
    def judge(self) -> Judge:
        """Made at its first use, because learning reach is wasted if every verdict is reused."""
        if self.options.strategy is Strategy.REBUILD:
            return self.reference_judge
        with self.timing.stage("learning reach"):
            reaches = learn_reach(self.plain, self.scheduler, self.baseline, self.switched)
            sharing = {reach.test for reach in reaches if self._can_share(reach.test)}
        return SwitchJudge(self.plain.analysis, self.baseline, self.switched, reaches, sharing)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.plain.analysis.users_of)

    def evidence_for(self, paths: Collection[str]) -> dict[str, Evidence]:
        """A file's verdicts rest on every test that can load it."""
        fingerprint = cache(self.plain.analysis.fingerprint)
        footprints = {test: self.plain.analysis.footprint(test) for test in self.baseline.results}
        loading = {path: [test for test in footprints if path in footprints[test].files] for path in paths}
        return {
            path: Evidence(
                {test: fingerprint(test) for test in tests},
                frozenset(test for test in tests if footprints[test].reads_surroundings),
            )
            for path, tests in loading.items()
        }

    def _can_share(self, test: TestId) -> bool:
        if not self.switched.build:
            return False
        if reason := self.plain.runner.why_alone(test, self.switched.build):
            _log.info("%s runs alone: %s", test, reason)
        return not reason
