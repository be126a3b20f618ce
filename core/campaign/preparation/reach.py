"""Learns which tests reach which code in the switched build, and how far to trust them there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto

from core.campaign.preparation.baseline import Baseline, still_failing
from core.campaign.preparation.canaries import can_watch, prove_switch
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import NoMutantOn, Original, Probing, Switched, SwitchedBuild, Watching
from core.campaign.scheduler import Procedure, Scheduler
from core.campaign.tool import Footprint, PlainBuild
from core.campaign.trial import Brief, Inputs, Outcome, Replay, Result, Run, TestId, TestKind, Trial, Usual
from core.mutation.schemata.notes import Notes
from core.solidity.outline import Place
from core.support.grouping import dealt, grouped

_OTHER_HASHES = 6
_PROBING_RUNS_PER_JOB = 4
_WORTH_A_BRIEF_RUN = 3  # a full run must cost this many times as much
_LONG_SECONDS = 0.05
_WATCH_SLOWDOWN = 3
_LEAST_WATCH_SECONDS = 0.2  # keeps batches small: each note in one slows the look-up of the others


class Trust(Enum):
    """How far a test's outcome on the switched build holds for the real mutant."""

    FULL = auto()
    PASSES_ONLY = auto()  # the probes' extra gas fails it, so the switches' might
    NONE = auto()  # it can tell the switched build from the real one


@dataclass(frozen=True)
class Reach:
    """What is known of one test on the switched build."""

    test: TestId
    seconds: float
    kind: TestKind
    trust: Trust
    footprint: Footprint
    probes: frozenset[int] = frozenset()
    is_complete: bool = False  # whether the probed run took the test's usual path to its end
    is_sample: bool = True  # whether another run could reach more
    sees_unreached_code: bool = True  # by its gas, its size or its hash
    sees_only: frozenset[Place] | None = None  # that code, if it is less than all of its files
    limits_gas: bool = False  # it may run switches with a fixed amount of gas, so its runs are traced
    limits_only_set_up: bool = False  # then one traced run with each mutant does for the whole suite
    is_long: bool = False  # its runs at full length wait until the other tests have left few mutants
    brief_seconds: float | None = None  # with only a few random inputs, if that is much shorter
    facts: Sequence[int] = ()  # the notes of the watches
    has_every_fact: bool = False  # those are from a complete run, with every watch on
    can_be_watched: bool = False  # a run at full length would be complete, and no sample
    why_untrusted: str = ""  # what the test does, as in "measures gas or code size"


class _Depth(Enum):
    """How much is learned of a test at the start. A long one is watched again later."""

    EVERYTHING = auto()
    PROBES = auto()  # at full length, but with no watch
    BRIEF = auto()  # with every watch, but only a few inputs


def campaign_of(test: TestId, kind: TestKind) -> TestId:
    """A tool can check all of a suite's invariants after the same calls, so those are run together."""
    return test.whole_suite if kind is TestKind.INVARIANT else test


def seconds_of(reaches: Iterable[Reach]) -> float:
    """About what it takes to run these tests once, at full length."""
    campaigns = grouped(reaches, lambda reach: campaign_of(reach.test, reach.kind))
    return sum(max(reach.seconds for reach in campaign) for campaign in campaigns.values())


def watching_seconds(plain_seconds: float) -> float:
    return max(_LEAST_WATCH_SECONDS, _WATCH_SLOWDOWN * plain_seconds)


def learn_reach(
    plain: PlainBuild, scheduler: Scheduler, baseline: Baseline, switched: SwitchedMutants, tests: Set[TestId]
) -> list[Reach]:
    build, footprint = switched.build, plain.analysis.footprint
    built = {test for test in tests if build and footprint(test).files.isdisjoint(build.lacks)}
    results = ((test, baseline.results[test]) for test in sorted(tests - built))
    reaches = [
        Reach(test, ran.seconds, ran.kind, Trust.NONE, footprint(test), why_untrusted="has no switched build")
        for test, ran in results
    ]
    if build and built:
        prove_switch(plain.runner, scheduler, build)
        reaches += _Learner(plain, scheduler, baseline, switched, build, sorted(built)).learn()
    return reaches


class _Learner:
    """Runs each test on the switched build with no mutant on: with the probes, and without."""

    def __init__(
        self,
        plain: PlainBuild,
        scheduler: Scheduler,
        baseline: Baseline,
        switched: SwitchedMutants,
        build: SwitchedBuild,
        tests: Iterable[TestId],
    ) -> None:
        self._runner = plain.runner
        self._footprint = footprint = plain.analysis.footprint
        self._scheduler = scheduler
        self._baseline = baseline
        self._build = build
        self._switched = switched
        self._with_switches = {mutant.declaration for mutant in (*switched.probes, *switched.programs)}
        self._place_of = {probe: mutant.declaration for mutant, probe in switched.probes.items()}
        loading = (test for test in tests if not footprint(test).files.isdisjoint(build.mutated))
        self._tests = sorted(loading, key=lambda test: -baseline.results[test].seconds)
        self._limiting = {test for test in self._tests if footprint(test).gas_limited & self._with_switches}

    def learn(self) -> list[Reach]:
        # Brief is enough here, because a fuzzer's kill is replayed with no mutant on.
        plain_trials = list(self._trials(NoMutantOn(self._build), self._tests, Brief()))
        logging = [test for test in self._tests if self._baseline.results[test].has_all_logs]
        runs = self._scheduler.run([*plain_trials, *self._probing(logging)])
        self._scheduler.gather(map(self._find_flaky, runs[: len(plain_trials)]))
        unprobed, probed = _results(runs[: len(plain_trials)]), _results(runs[len(plain_trials) :])
        hash_dependent = self._hash_dependent()
        depths = {test: self._depth(test, unprobed.get(test)) for test in self._tests}
        # These include any that logged more than the tool will return. Watching makes each note only once.
        unlogged = [test for test in self._tests if test not in probed]
        probed |= _results(self._scheduler.run(list(self._watching(unlogged, depths, unprobed))))
        return [
            self._reach_of(test, depths[test], probed.get(test), unprobed.get(test), test in hash_dependent)
            for test in sorted(self._tests)
        ]

    def _depth(self, test: TestId, unprobed: Result | None) -> _Depth:
        plain = self._baseline.results[test]
        if plain.kind is TestKind.UNIT or plain.outcome is Outcome.SKIPPED:
            return _Depth.EVERYTHING
        if (
            self._runner.has_brief_runs
            and unprobed
            and plain.seconds > _WORTH_A_BRIEF_RUN * (unprobed.seconds + 0.002)
        ):
            return _Depth.BRIEF
        return _Depth.PROBES if plain.seconds > _LONG_SECONDS else _Depth.EVERYTHING

    def _hash_dependent(self) -> set[TestId]:
        """Each variant has another code hash. A test that passes with only some needs the real one."""
        hashing = [test for test in self._tests if self._footprint(test).hashes_code]
        programs = (NoMutantOn(self._build, variant) for variant in range(1, _OTHER_HASHES + 1))
        runs = self._scheduler.run(t for program in programs for t in self._trials(program, hashing, Brief()))
        results = (item for run in runs for item in run.results.items())
        return {test for test, result in results if not self._is_usual(test, result)}

    def _reach_of(
        self,
        test: TestId,
        depth: _Depth,
        probed: Result | None,
        unprobed: Result | None,
        depends_on_hash: bool,
    ) -> Reach:
        plain, (probes, facts) = self._baseline.results[test], probed.notes if probed else Notes()
        footprint = self._footprint(test, {self._place_of[p] for p in probes if p in self._place_of})
        is_random, is_skipped = plain.kind is not TestKind.UNIT, plain.outcome is Outcome.SKIPPED
        # A trace shows only one of a fuzzer's runs.
        limits_after_set_up = bool(footprint.gas_limited_after_set_up & self._with_switches)
        hides_shortage = is_random and limits_after_set_up
        is_usual = self._is_usual(test, unprobed)
        sees_unreached_code = {
            "measures gas or code size": footprint.measures,
            "has another outcome on the switched build": not is_usual,
            "passes only with some code hashes": depends_on_hash,
        }
        untrusted = sees_unreached_code | {
            "runs out of gas in the switches": bool(unprobed and unprobed.short_of_gas),
            "may run out of gas in the switches unnoticed": hides_shortage,
        }
        why_untrusted = next((reason for reason, applies in untrusted.items() if applies), "")
        is_spoilt = probed and (probed.short_of_gas or self._switched.are_spoilt(probed.notes))
        ran_with_probes = self._is_usual(test, probed) and not is_spoilt
        # On a fork, forge denies cheatcodes to some contracts, and watching needs them.
        may_lose_probes = hides_shortage or (footprint.uses_network and not plain.has_all_logs)
        is_faithful = not any(sees_unreached_code.values())
        is_sound = ran_with_probes and (is_skipped or not may_lose_probes)
        # Logs show only one of a fuzzer's inputs. Watching shows as many as a mutant would meet.
        is_sample = (footprint.is_sample or (is_random and plain.has_all_logs)) and not is_skipped
        return Reach(
            test,
            max(plain.seconds, unprobed.seconds if unprobed else 0),  # larger code is slower to deploy
            plain.kind,
            Trust.NONE if why_untrusted else Trust.FULL if ran_with_probes else Trust.PASSES_ONLY,
            footprint,
            probes,
            is_complete=is_sound and depth is not _Depth.BRIEF,
            is_sample=is_sample,
            sees_unreached_code=not is_faithful,
            sees_only=footprint.measured if is_usual and not depends_on_hash else None,
            limits_gas=test in self._limiting,
            limits_only_set_up=not limits_after_set_up,
            is_long=self._runner.has_brief_runs and depth is not _Depth.EVERYTHING,
            brief_seconds=unprobed.seconds if unprobed and is_faithful and depth is _Depth.BRIEF else None,
            facts=facts,
            has_every_fact=is_sound and depth is _Depth.EVERYTHING and not is_sample,
            can_be_watched=is_sound and not is_sample,
            why_untrusted=why_untrusted,
        )

    def _trials(self, program: Switched, tests: Iterable[TestId], inputs: Inputs) -> Iterator[Trial]:
        for group in grouped(tests, lambda test: (test.whole_suite, test in self._limiting)).values():
            traced = replace(program, traced=group[0] in self._limiting)
            yield Trial(traced, group, self._baseline.timeout, inputs)

    def _probing(self, tests: Iterable[TestId]) -> Iterator[Trial]:
        """These trials share no process, so each takes several suites."""
        of_suites = self._trials(Probing(self._build), tests, Usual())
        for alike in grouped(of_suites, lambda trial: trial.program).values():
            for part in dealt(alike, _PROBING_RUNS_PER_JOB * self._scheduler.jobs):
                yield replace(part[0], tests=[test for trial in part for test in trial.tests])

    def _watching(
        self, tests: Sequence[TestId], depths: Mapping[TestId, _Depth], brief: Mapping[TestId, Result]
    ) -> Iterator[Trial]:
        """None, if watching does not work."""
        if not (tests and can_watch(self._runner, self._scheduler, self._build)):
            return
        plain = self._baseline.results

        def together(test: TestId) -> tuple[TestId, Outcome, _Depth]:
            # A suite's skipped tests reach little but its set-up.
            is_skipped = plain[test].outcome is Outcome.SKIPPED
            group = test.whole_suite if is_skipped else campaign_of(test, plain[test].kind)
            return group, plain[test].outcome, depths[test]

        for (_, _, depth), group in grouped(tests, together).items():
            traced = not self._limiting.isdisjoint(group)
            wanted = frozenset(self._place_of) if depth is _Depth.PROBES else None
            program = Watching(self._build, wanted=wanted, traced=traced)
            inputs, timed = (Brief(), brief) if depth is _Depth.BRIEF else (Usual(), plain)
            seconds = watching_seconds(sum(timed[test].seconds for test in group))
            yield Trial(program, group, self._baseline.timeout, inputs, expected_seconds=seconds)

    def _is_usual(self, test: TestId, result: Result | None) -> bool:
        return result is not None and result.outcome is self._baseline.results[test].outcome

    def _find_flaky(self, run: Run) -> Procedure[None]:
        """Of the tests that fail on the switched build, find those where the switches are not the cause."""
        baseline = self._baseline
        failed = {test: result for test, result in run.results.items() if result.outcome is Outcome.FAILED}
        for test, result in failed.items():
            if result.counterexample:
                replayed = yield Trial(Original(), [test], baseline.timeout, Replay(result.counterexample))
                if not self._is_usual(test, replayed.results.get(test)):
                    baseline.flaky.add(test)
        unexplained = [test for test, result in failed.items() if not result.counterexample]
        failing_again = yield from still_failing(NoMutantOn(self._build), unexplained)
        baseline.flaky.update(set(unexplained) - set(failing_again))


def _results(runs: Iterable[Run]) -> dict[TestId, Result]:
    return {test: result for run in runs for test, result in run.results.items()}
