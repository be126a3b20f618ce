"""Generates the tests of sources, their functions in parallel."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

from core.c.link_plan import LinkPlan
from core.support.errors import UnderstudyError
from core.support.forking import forked
from core.support.grouping import grouped
from core.testgen.emit.body import render_body
from core.testgen.execute.builds import SYMBOLIC, build_programs
from core.testgen.execute.linking import Linker
from core.testgen.execute.verification import BuiltSource
from core.testgen.model.declarations import Declaration
from core.testgen.model.linkage import LinkedFile
from core.testgen.model.reading import SourceCursors
from core.testgen.model.results import CoveragePoint
from core.testgen.model.subject import describe
from core.testgen.search.loop import Search
from core.testgen.search.selection import fewest
from core.testgen.search.solver_process import SolverLimits


@dataclass(frozen=True)
class GeneratedTest:
    body: str
    covered: frozenset[CoveragePoint]
    # For a test of the error suite: what goes wrong.
    cause: str
    # It adds only to the coverage of functions that this one calls.
    is_for_helpers: bool


@dataclass
class FunctionTests:
    """The tests of one function, or the reason why it has none."""

    name: str
    tests: list[GeneratedTest] = field(default_factory=list)
    # Why it has no tests.
    obstacle: str = ""
    # Why the solver stopped early.
    interruption: str = ""
    stubbed_outside: list[str] = field(default_factory=list)

    def named_tests(self) -> Iterator[tuple[str, str, GeneratedTest]]:
        for number, test in enumerate(self.tests, 1):
            yield "error" if test.cause else "regression", f"{self.name}_test_{number}", test

    def texts(self) -> list[str]:
        return [f"TEST({suite}, {name})\n{{\n{test.body}}}\n" for suite, name, test in self.named_tests()]


def prepare(source: SourceCursors, plan: LinkPlan[LinkedFile], linker: Linker, folder: Path) -> BuiltSource:
    linkage = linker.resolve(linker.with_statics_exported(source, folder), plan, SYMBOLIC)
    subject = describe(source, linkage)
    return BuiltSource(source.unit.source, subject, build_programs(subject, linker, folder), source.literals)


# Forked workers inherit this, because its types refer to each other too deeply to be pickled.
_work: list[tuple[BuiltSource, Declaration]] = []


def generate(
    work: Iterable[tuple[BuiltSource, Declaration]],
    limits: SolverLimits,
    jobs: int,
    advance: Callable[[int], None],
) -> list[FunctionTests]:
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
        _drop_redundant([found[index] for index in indexes])
    return found


def _drop_redundant(generated: list[FunctionTests]) -> None:
    """Removes each test for helpers whose coverage the source's other tests have already."""
    covered = {
        point
        for each in generated
        for test in each.tests
        if not test.is_for_helpers
        for point in test.covered
    }
    for each in generated:
        for test in list(each.tests):
            if test.is_for_helpers and test.covered <= covered:
                each.tests.remove(test)
            covered |= test.covered


def _find(index: int, limits: SolverLimits) -> FunctionTests:
    built, function = _work[index]
    generated = FunctionTests(function.symbol, obstacle=built.subject.obstacle(function))
    if generated.obstacle:
        return generated
    tested, linkage = built.subject.under_test(function), built.subject.linkage
    generated.stubbed_outside = sorted(linkage.outside.intersection(linkage.reached_from(function.symbol)))
    with tempfile.TemporaryDirectory(dir=built.programs[SYMBOLIC].path.parent) as scratch:
        search = Search(built, tested, Path(scratch))
        try:
            search.run(limits)
            own = fewest(search.regressions, search.own_points) or search.regressions[:1]
            for_helpers = fewest(
                search.regressions, _helper_points(built).difference(*(v.covered for v in own))
            )
            results = [(search.smallest(v), v in for_helpers) for v in (*own, *for_helpers, *search.errors)]
        except UnderstudyError as error:
            return FunctionTests(function.symbol, obstacle=str(error))
    generated.tests = [
        GeneratedTest(render_body(search.tested, v), v.covered, v.cause, is_for_helpers)
        for v, is_for_helpers in results
    ]
    generated.obstacle, generated.interruption = "" if results else search.rejection, search.interruption
    return generated


def _helper_points(built: BuiltSource) -> frozenset[CoveragePoint]:
    """The lines and branches of helpers: static functions, and those that a test cannot call."""
    helpers = {f.symbol for f in built.subject.functions if f.is_static or built.subject.obstacle(f)}
    return frozenset(point for point in built.points if point.function in helpers)
