"""A project that is ready to test mutants. It stays where it was built, and tasks are sent to it."""

import logging
from collections.abc import Mapping, Sequence, Set
from functools import cache, cached_property

from core.campaign.judging.judge import Judge, RebuildJudge, SwitchJudge
from core.campaign.options import Options, Strategy
from core.campaign.preparation.baseline import Baseline, extended
from core.campaign.preparation.narrowing import build_narrow
from core.campaign.preparation.reach import Reach, learn_reach, seconds_of
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import MutantOn
from core.campaign.scheduler import Scheduler
from core.campaign.storage.evidence import Evidence
from core.campaign.timing import Timing
from core.campaign.tool import Builder, PlainBuild
from core.campaign.trial import TestId
from core.campaign.verdict import Verdict
from core.mutation.equivalence import Prover
from core.mutation.mutant import Mutant

_WORTH_NARROWING = 6  # the tests that are left must take this many times as long as the switched build did
_LEAST_BUILD_SECONDS = 2
_log = logging.getLogger(__name__)


class PreparedProject:
    def __init__(
        self,
        builder: Builder,
        plain: PlainBuild,
        scheduler: Scheduler,
        baseline: Baseline,
        switched: SwitchedMutants,
        options: Options,
        timing: Timing,
    ) -> None:
        self._builder = builder
        self.plain = plain
        self.scheduler = scheduler
        self.baseline = baseline
        self.switched = switched
        self.options = options
        self.timing = timing
        analysis = plain.analysis
        # As they are now: running an assumed test later may narrow its footprint.
        self.fingerprints = {t: analysis.fingerprint(t) for t in baseline.results} | dict(baseline.assumed)
        self._footprints = {test: analysis.footprint(test) for test in sorted(self.fingerprints)}
        self._loading = cache(
            lambda path: [t for t, found in self._footprints.items() if path in found.files]
        )
        self._learned: set[TestId] = set()
        self._reaches: list[Reach] = []
        self._judge: SwitchJudge | None = None

    @cached_property
    def reference_judge(self) -> RebuildJudge:
        self._run_assumed(self.baseline.assumed.keys())
        return RebuildJudge(self.plain.analysis, self.baseline)

    def judge_for(self, mutants: Mapping[Mutant, Verdict]) -> Judge:
        """Learns only about the tests that these mutants have yet to pass."""
        if self.options.strategy is Strategy.REBUILD:
            return self.reference_judge
        kinds = {(mutant.source.path, frozenset(verdict.tests_run)) for mutant, verdict in mutants.items()}
        needed = {test for path, passed in kinds for test in self._loading(path) if test not in passed}
        if (new := needed - self._learned) or not self._judge:
            self._run_assumed(new)
            self._learned |= new
            with self.timing.stage("learning reach"):
                usable = new & self.baseline.results.keys()
                self._reaches += learn_reach(self.plain, self.scheduler, self.baseline, self.switched, usable)
                reaches = list(self._reaches)
                sharing = {reach.test for reach in reaches if self._can_share(reach.test)}
            self._judge = SwitchJudge(
                self.plain.analysis,
                self.baseline,
                self.switched,
                reaches,
                sharing,
                can_cap_gas=self.plain.runner.has_brief_runs,
            )
        return self._judge

    def narrowed(self, left: Mapping[Mutant, Sequence[Reach]]) -> Mapping[Mutant, MutantOn]:
        """These mutants in a switched build of their own, if the tests that they have left will repay it."""
        build_seconds = max(self.switched.build.seconds if self.switched.build else 0, _LEAST_BUILD_SECONDS)
        if sum(map(seconds_of, left.values())) < _WORTH_NARROWING * build_seconds:
            return {}
        with self.timing.stage("narrow build"):
            return build_narrow(self._builder, self.plain.runner, self.scheduler, self.baseline, left)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.plain.analysis.users_of)

    def evidence_for(self, path: str) -> Evidence:
        """A file's verdicts rest on every test that can load it."""
        tests = self._loading(path)
        return Evidence(
            {test: self.fingerprints[test] for test in tests},
            frozenset(test for test in tests if self._footprints[test].reads_surroundings),
        )

    def _run_assumed(self, tests: Set[TestId]) -> None:
        if due := self.baseline.assumed.keys() & tests:
            with self.timing.stage("plain tests"):
                self.baseline = extended(self.baseline, due, self.plain, self.scheduler, self.options.timeout)

    def _can_share(self, test: TestId) -> bool:
        if not (build := self.switched.build) or test.file in build.lacks:
            return False
        if reason := self.plain.runner.why_alone(test, build):
            _log.info("%s runs alone: %s", test, reason)
        return not reason
