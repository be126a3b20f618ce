"""A project that is ready to test mutants. It stays where it was built, and tasks are sent to it."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache, cached_property

from core.campaign.judging.judge import Judge, RebuildJudge, SwitchJudge
from core.campaign.options import Options, Strategy
from core.campaign.preparation.baseline import Baseline, extended
from core.campaign.preparation.narrowing import build_narrow
from core.campaign.preparation.reach import Reach, learn_reach, seconds_of
from core.campaign.preparation.switching import SwitchedMutants, build_switched
from core.campaign.programs import MutantOn, SwitchedBuild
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
_WORTH_A_BUILD_APART = 8  # mutants; it costs about as much as rebuilding these would
_log = logging.getLogger(__name__)


@dataclass
class _Learned:
    """What is known so far of the tests on one switched build."""

    switched: SwitchedMutants
    tests: set[TestId] = field(default_factory=set)
    reaches: list[Reach] = field(default_factory=list)
    judge: SwitchJudge | None = None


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
        self._main = _Learned(switched)
        self._apart: _Learned | None = None

    @cached_property
    def reference_judge(self) -> RebuildJudge:
        self._run_assumed(self.baseline.assumed.keys())
        return RebuildJudge(self.plain.analysis, self.baseline)

    def judges_for(
        self, mutants: Mapping[Mutant, Verdict], *, may_build: bool
    ) -> Iterator[tuple[Judge, Collection[Mutant]]]:
        """Each judge with its share of the mutants. A judge is made ready only when it is asked for."""
        # A patch may change any part of its file, so no test can be left out for it.
        by_rebuild = [m for m in mutants if m.is_patch or self.options.strategy is Strategy.REBUILD]
        if by_rebuild:
            yield self.reference_judge, by_rebuild
        if len(by_rebuild) == len(mutants):
            return
        mutants = {mutant: verdict for mutant, verdict in mutants.items() if not mutant.is_patch}
        apart = {mutant: mutants[mutant] for mutant in self.switched.apart if mutant in mutants}
        if not (self._apart or (may_build and len(apart) >= _WORTH_A_BUILD_APART)):
            apart = {}
        if main := {mutant: verdict for mutant, verdict in mutants.items() if mutant not in apart}:
            yield self._judge_for(self._main, main), main
        if apart:
            self._apart = self._apart or _Learned(self._build_apart())
            yield self._judge_for(self._apart, apart), [mutant for mutant in mutants if mutant in apart]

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

    def _judge_for(self, learned: _Learned, mutants: Mapping[Mutant, Verdict]) -> Judge:
        """Learns only about the tests that these mutants have yet to pass."""
        kinds = {(mutant.source.path, frozenset(verdict.tests_run)) for mutant, verdict in mutants.items()}
        needed = {test for path, passed in kinds for test in self._loading(path) if test not in passed}
        if (new := needed - learned.tests) or not learned.judge:
            self._run_assumed(new)
            learned.tests |= new
            switched, usable = learned.switched, new & self.baseline.results.keys()
            with self.timing.stage("learning reach"):
                learned.reaches += learn_reach(self.plain, self.scheduler, self.baseline, switched, usable)
                sharing = {r.test for r in learned.reaches if self._can_share(r.test, switched.build)}
            learned.judge = SwitchJudge(
                self.plain.analysis,
                self.baseline,
                switched,
                list(learned.reaches),
                sharing,
                can_cap_gas=self.plain.runner.has_brief_runs,
            )
        return learned.judge

    def _build_apart(self) -> SwitchedMutants:
        paths = {mutant.source.path for mutant in self.switched.apart}
        loaded = {self._footprints[test].files for path in paths for test in self._loading(path)}
        with self.timing.stage("constants' build"):
            return build_switched(self._builder, self.switched.apart, _log.info, paths.union(*loaded))

    def _run_assumed(self, tests: Set[TestId]) -> None:
        if due := self.baseline.assumed.keys() & tests:
            with self.timing.stage("plain tests"):
                self.baseline = extended(self.baseline, due, self.plain, self.scheduler, self.options.timeout)

    def _can_share(self, test: TestId, build: SwitchedBuild | None) -> bool:
        if not build or test.file in build.lacks:
            return False
        if reason := self.plain.runner.why_alone(test, build):
            _log.info("%s runs alone: %s", test, reason)
        return not reason
