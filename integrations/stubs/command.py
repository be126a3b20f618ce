"""`understudy stubs` and `understudy cmake-dir`."""

from pathlib import Path
from typing import Annotated

import typer

from core.support.errors import UnderstudyError
from integrations.cli.entry import command_group

app = command_group("Write C and C++ stubs, keep them in step with their sources, and generate tests.")

_BUILD_HELP = "The folder that holds compile_commands.json."
Root = Annotated[
    Path | None, typer.Option(help="The project's folder. Default: the build's source folder, or this one.")
]
StubsDir = Annotated[Path | None, typer.Option(help="Default: tests/stubs in the root.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Workers. Default: one per core.")]


@app.command()
def sync(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILES]... [-- FLAGS...]",
            help="Sources, or headers to stub from their declarations. Compiler flags follow `--`.",
            show_default=False,
        ),
    ] = None,
    build: Annotated[Path | None, typer.Option("--build-dir", "-p", help=_BUILD_HELP)] = None,
    root: Root = None,
    stubs_dir: StubsDir = None,
    compiler: Annotated[
        str, typer.Option(envvar="CC", help="The compiler, when there is no database.")
    ] = "cc",
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out these files or folders, from the root. Repeatable."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 1 if a stub in use is stale.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Write or update the stubs of C and C++ sources. Edits are kept."""
    from integrations.stubs import project, syncing

    found = project.find(arguments or [], build, root, stubs_dir, compiler)
    options = syncing.SyncOptions(check, exclude or [], only_folder=stubs_dir is not None, jobs=jobs)
    if not syncing.sync_project(found, options) and check:
        raise typer.Exit(1)


@app.command()
def tests(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE.c...", show_default=False)],
    build: Annotated[Path, typer.Option("--build-dir", "-p", help=_BUILD_HELP)],
    functions: Annotated[
        list[str] | None,
        typer.Option(
            "--function",
            "--functions",
            metavar="NAME",
            help="Only these functions. Repeat the flag, or separate names with commas.",
        ),
    ] = None,
    no_stubs: Annotated[
        bool, typer.Option("--no-stubs", help="Use the real code of other libraries.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an edited file, after saving a copy.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=86400, help="The solver's CPU time for each function.")
    ] = 10,
    megabytes: Annotated[
        int, typer.Option("--memory", min=64, max=1 << 24, help="The solver's megabytes for each function.")
    ] = 2048,
    root: Root = None,
    stubs_dir: StubsDir = None,
    tests_dir: Annotated[Path | None, typer.Option(help="Default: tests in the root.")] = None,
    jobs: Jobs = None,
) -> None:
    """Generate GoogleTest tests whose inputs and stub values maximise coverage."""
    from core.c.commands import CPP_SUFFIXES
    from core.support.workers import usable_cores
    from core.testgen.search.solver_process import SolverLimits
    from integrations.stubs import generate, project

    named = [project.source_file(str(source)) for source in sources]
    for source in named:
        if source.suffix in CPP_SUFFIXES:
            raise UnderstudyError(f"{source}: tests are generated only for C sources")
    found = project.find([], build, root, stubs_dir, "cc").c_only
    folder = (tests_dir or found.layout.root / "tests").resolve()
    limits = SolverLimits(seconds, megabytes)
    names = [name.strip() for listed in functions or [] for name in listed.split(",")]
    options = generate.GenerateOptions(
        named, names, folder, not no_stubs, force, limits, jobs or usable_cores()
    )
    generate.write_tests(found, options)


@app.command(hidden=True)
def bridge(test: Path, build: Path, stubs_dir: Path, folder: Path) -> None:
    """The build step of utbot_add_tests()."""
    from integrations.stubs import project
    from integrations.stubs.bridge_step import build_bridge

    build_bridge(test, project.find([], build, None, stubs_dir, "cc").c_only, folder)


@app.command(hidden=True)
def link(plan: Path) -> None:
    """The build step of utbot_add_stubs()."""
    from integrations.stubs.link_step import build_archive

    build_archive(plan)


def cmake_dir() -> None:
    """Print the folder of the CMake package, for -DUTBotStubs_DIR."""
    installed = Path(__file__).parent / "cmake"
    print(installed if installed.is_dir() else Path(__file__).parents[2] / "cmake")
