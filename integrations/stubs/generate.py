"""`understudy stubs tests`."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.support.errors import UnderstudyError, unknown_name
from core.support.workers import threads
from core.testgen.emit import testfile
from core.testgen.emit.origin import Origin, origin_of
from core.testgen.execute.builds import check_host
from core.testgen.execute.verification import Bench
from core.testgen.generation import Findings, generate, prepare
from core.testgen.model.reading import function_names, read_source
from core.testgen.search.solver_process import Limits, load_angr, require_angr
from integrations.cli import console
from integrations.stubs import generate_report
from integrations.stubs.project import Project
from integrations.stubs.report import shown
from integrations.stubs.synced_project import Libraries, linker_in, unit_of


@dataclass(frozen=True)
class Request:
    sources: list[Path]
    functions: list[str]
    tests: Path
    use_stubs: bool
    force: bool
    limits: Limits
    jobs: int


def write_tests(project: Project, request: Request) -> None:
    require_angr()
    check_host()
    units = [unit_of(source, project) for source in dict.fromkeys(request.sources)]
    paths = {unit.source: testfile.path_for(unit.source, project.layout, request.tests) for unit in units}
    for path in paths.values():
        _refuse_to_lose(path, request)
    if request.functions:
        known = {name for unit in units for name in function_names(unit)}
        for name in sorted(set(request.functions) - known):
            raise unknown_name("function", name, known, ", ".join(shown(unit.source) for unit in units))
    libraries = Libraries.synced(project, use_stubs=request.use_stubs, jobs=request.jobs)
    with tempfile.TemporaryDirectory(prefix="understudy-") as scratch:
        benches = prepare_all(units, libraries, Path(scratch), use_stubs=request.use_stubs, jobs=request.jobs)
        work = [
            (bench, function)
            for bench in benches
            for function in bench.subject.functions
            if function.symbol in (request.functions or [function.symbol])
        ]
        load_angr()
        with console.progress("Functions", len(work)) as advance:
            found = generate(work, request.limits, request.jobs, advance)
    reports = []
    for bench in benches:
        findings = [each for each, (owner, _) in zip(found, work, strict=True) if owner is bench]
        if findings:
            origin = Origin(project.layout.label(bench.source), request.use_stubs)
            _write(paths[bench.source], origin, bench, findings, request)
            reports.append((paths[bench.source], bench, findings))
    generate_report.show(reports)
    if failed := len(units) - len(benches):
        raise UnderstudyError(f"{failed} of {len(units)} sources could not be built, and got no tests")


def prepare_all(
    units: list[Unit], libraries: Libraries, scratch: Path, *, use_stubs: bool, jobs: int
) -> list[Bench]:
    linker = linker_in(scratch / "objects", libraries.project, jobs)

    def attempt(number: int, unit: Unit) -> Bench | None:
        try:
            candidates = libraries.candidates(unit, use_stubs=use_stubs)
            return prepare(read_source(unit), candidates, linker, scratch / str(number))
        except UnderstudyError as error:
            console.error(f"{shown(unit.source)}: {error}", error.hint)
            return None

    with threads(jobs) as pool:
        return [bench for bench in pool.map(attempt, range(len(units)), units) if bench]


def _refuse_to_lose(path: Path, request: Request) -> None:
    if testfile.is_edited(path):
        if not request.force:
            raise UnderstudyError(
                f"{shown(path)} was written or edited by a person",
                "Rename it to keep it in the build, or pass --force, which saves a copy beside it.",
            )
    elif request.functions and path.exists() and origin_of(path).use_stubs != request.use_stubs:
        mode = "without" if request.use_stubs else "with"
        raise UnderstudyError(
            f"the other tests in {shown(path)} were generated {mode} stubs",
            "Generate the whole file, without --function.",
        )


def _write(path: Path, origin: Origin, bench: Bench, findings: list[Findings], request: Request) -> None:
    # Again, as exploring takes long enough for someone to edit the file.
    _refuse_to_lose(path, request)
    tests = {}
    if testfile.is_edited(path):
        console.warn(f"{shown(path)}: your edits are saved in {shown(files.save_copy(path))}")
    elif request.functions:
        tests = testfile.existing_tests(path)
    tests |= {each.name: each.texts() for each in findings}
    ordered = [test for function in bench.subject.functions for test in tests.get(function.symbol, [])]
    testfile.write(path, origin, bench.subject, ordered)
