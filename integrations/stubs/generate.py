"""`understudy stubs tests`."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.support.errors import UnderstudyError, unknown_name
from core.support.workers import threads
from core.testgen.emit import testfile
from core.testgen.emit.origin import TestFileOrigin, origin_of
from core.testgen.execute.builds import check_host
from core.testgen.execute.verification import BuiltSource
from core.testgen.generation import FunctionTests, generate, prepare
from core.testgen.model.reading import function_names, read_source
from core.testgen.search.solver_process import SolverLimits, load_angr, require_angr
from integrations.cli import console
from integrations.stubs import generate_report
from integrations.stubs.project import Project
from integrations.stubs.report import shown
from integrations.stubs.synced_project import SyncedProject, linker_in, unit_of


@dataclass(frozen=True)
class GenerateOptions:
    sources: list[Path]
    functions: list[str]
    tests: Path
    use_stubs: bool
    force: bool
    limits: SolverLimits
    jobs: int


def write_tests(project: Project, options: GenerateOptions) -> None:
    require_angr()
    check_host()
    units = [unit_of(source, project) for source in dict.fromkeys(options.sources)]
    paths = {unit.source: testfile.path_for(unit.source, project.layout, options.tests) for unit in units}
    for path in paths.values():
        _refuse_to_lose(path, options)
    if options.functions:
        known = {name for unit in units for name in function_names(unit)}
        for name in sorted(set(options.functions) - known):
            raise unknown_name("function", name, known, ", ".join(shown(unit.source) for unit in units))
    synced = SyncedProject.of(project, use_stubs=options.use_stubs, jobs=options.jobs)
    with tempfile.TemporaryDirectory(prefix="understudy-") as scratch:
        built_sources = prepare_all(units, synced, Path(scratch), jobs=options.jobs)
        work = [
            (built, function)
            for built in built_sources
            for function in built.subject.functions
            if function.symbol in (options.functions or [function.symbol])
        ]
        load_angr()
        with console.progress("Functions", len(work)) as advance:
            found = generate(work, options.limits, options.jobs, advance)
    reports = []
    for built in built_sources:
        generated = [each for each, (owner, _) in zip(found, work, strict=True) if owner is built]
        if generated:
            origin = TestFileOrigin(project.layout.label(built.source), options.use_stubs)
            _write(paths[built.source], origin, built, generated, options)
            reports.append((paths[built.source], built, generated))
    generate_report.show(reports)
    if failed := len(units) - len(built_sources):
        raise UnderstudyError(f"{failed} of {len(units)} sources could not be built, and got no tests")


def prepare_all(units: list[Unit], synced: SyncedProject, scratch: Path, *, jobs: int) -> list[BuiltSource]:
    linker = linker_in(scratch / "objects", synced.project, jobs)

    def attempt(number: int, unit: Unit) -> BuiltSource | None:
        try:
            plan = synced.link_plan(unit)
            return prepare(read_source(unit), plan, linker, scratch / str(number))
        except UnderstudyError as error:
            console.error(f"{shown(unit.source)}: {error}", error.hint)
            return None

    with threads(jobs) as pool:
        return [built for built in pool.map(attempt, range(len(units)), units) if built]


def _refuse_to_lose(path: Path, options: GenerateOptions) -> None:
    if testfile.is_edited(path):
        if not options.force:
            raise UnderstudyError(
                f"{shown(path)} was written or edited by a person",
                "Rename it to keep it in the build, or pass --force, which saves a copy beside it.",
            )
    elif options.functions and path.exists() and origin_of(path).use_stubs != options.use_stubs:
        mode = "without" if options.use_stubs else "with"
        raise UnderstudyError(
            f"the other tests in {shown(path)} were generated {mode} stubs",
            "Generate the whole file, without --function.",
        )


def _write(
    path: Path,
    origin: TestFileOrigin,
    built: BuiltSource,
    generated: list[FunctionTests],
    options: GenerateOptions,
) -> None:
    # Checked again, since someone may have edited the file during the search.
    _refuse_to_lose(path, options)
    tests = {}
    if testfile.is_edited(path):
        console.warn(f"{shown(path)}: your edits are saved in {shown(files.save_copy(path))}")
    elif options.functions:
        tests = testfile.existing_tests(path)
    tests |= {each.name: each.texts() for each in generated}
    ordered = [test for function in built.subject.functions for test in tests.get(function.symbol, [])]
    testfile.write(path, origin, built.subject, ordered)
