"""Generates the tests of sources, their functions in parallel."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

from core.support.errors import UnderstudyError
from core.support.forking import forked
from core.support.grouping import grouped
from core.testgen.emit.body import render_body
from core.testgen.execute.builds import SYMBOLIC, build_programs
from core.testgen.execute.coverage import Point
from core.testgen.execute.linking import Linker, Provider
from core.testgen.execute.verification import Bench, Verdict
from core.testgen.model.declarations import Declaration
from core.testgen.model.reading import Source
from core.testgen.model.subject import describe
from core.testgen.search.loop import Search
from core.testgen.search.solver_process import Limits


@dataclass(frozen=True)
class Test:
    body: str
    covered: frozenset[Point]
    cause: str
    # It adds only to the coverage of functions that this one calls.
    is_spare: bool


@dataclass
class Findings:
    """For one function."""

    name: str
    tests: list[Test] = field(default_factory=list)
    # Why it has no tests.
    obstacle: str = ""
    # Why the solver stopped early.
    interruption: str = ""
    stubbed_outside: list[str] = field(default_factory=list)

    def named_tests(self) -> Iterator[tuple[str, str, Test]]:
        for number, test in enumerate(self.tests, 1):
            yield "error" if test.cause else "regression", f"{self.name}_test_{number}", test

    def texts(self) -> list[str]:
        return [f"TEST({suite}, {name})\n{{\n{test.body}}}\n" for suite, name, test in self.named_tests()]


def prepare(source: Source, candidates: Sequence[Provider], linker: Linker, folder: Path) -> Bench:
    linkage = linker.resolve(linker.opened(source, folder), candidates, SYMBOLIC)
    subject = describe(source, linkage)
    return Bench(source.unit.source, subject, build_programs(subject, linker, folder), source.literals)


# Workers inherit it, as its types are too tangled to send.
_work: list[tuple[Bench, Declaration]] = []


def generate(
    work: Iterable[tuple[Bench, Declaration]],
    limits: Limits,
    jobs: int,
    advance: Callable[[int], None],
) -> list[Findings]:
    _work[:] = work
    try:
        with forked(jobs, may_kill=True) as pool:
            futures = [pool.submit(_find, index, limits) for index in range(len(_work))]
            for done, _ in enumerate(as_completed(futures), 1):
                advance(done)
            found = [future.result() for future in futures]
    except BrokenProcessPool as error:
        raise UnderstudyError("a worker was killed", "If memory ran out, use fewer --jobs.") from error
    for indexes in grouped(range(len(found)), lambda index: _work[index][0].source).values():
        _drop_needless([found[index] for index in indexes])
    return found


def _drop_needless(findings: list[Findings]) -> None:
    covered = {
        point for each in findings for test in each.tests if not test.is_spare for point in test.covered
    }
    for each in findings:
        for test in list(each.tests):
            if test.is_spare and test.covered <= covered:
                each.tests.remove(test)
            covered |= test.covered


def _find(index: int, limits: Limits) -> Findings:
    bench, function = _work[index]
    findings = Findings(function.symbol, obstacle=bench.subject.obstacle(function))
    if findings.obstacle:
        return findings
    target, linkage = bench.subject.target(function), bench.subject.linkage
    findings.stubbed_outside = sorted(linkage.outside.intersection(linkage.reached_from(function.symbol)))
    with tempfile.TemporaryDirectory(dir=bench.programs[SYMBOLIC].path.parent) as scratch:
        search = Search(bench, target, Path(scratch))
        try:
            search.run(limits)
            own = fewest(search.regressions, search.own_points) or search.regressions[:1]
            spare = fewest(search.regressions, _helper_points(bench).difference(*(v.covered for v in own)))
            verdicts = [(search.smallest(v), v in spare) for v in (*own, *spare, *search.errors.values())]
        except UnderstudyError as error:
            return Findings(function.symbol, obstacle=str(error))
    findings.tests = [
        Test(render_body(search.target, v), v.covered, v.cause, is_spare) for v, is_spare in verdicts
    ]
    findings.obstacle, findings.interruption = "" if verdicts else search.rejection, search.interruption
    return findings


def _helper_points(bench: Bench) -> frozenset[Point]:
    """In the functions that may be easier to cover through their callers."""
    helpers = {f.symbol for f in bench.subject.functions if f.is_static or bench.subject.obstacle(f)}
    return frozenset(point for point in bench.points if point.function in helpers)


def fewest(verdicts: list[Verdict], points: frozenset[Point]) -> list[Verdict]:
    """Covers what they all cover of these points, and none of those kept can be left out."""
    chosen: list[Verdict] = []
    wanted = missing = points & frozenset[Point]().union(*(verdict.covered for verdict in verdicts))
    while missing:
        chosen.append(max(verdicts, key=lambda verdict: len(verdict.covered & missing)))
        missing -= chosen[-1].covered
    for verdict in list(chosen):
        if not wanted.difference(*(other.covered for other in chosen if other is not verdict)):
            chosen.remove(verdict)
    return chosen
