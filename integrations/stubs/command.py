"""`understudy stubs` and `understudy cmake-dir`."""

from pathlib import Path
from typing import Annotated

import typer

from integrations.entry import command_group

app = command_group("Write C stubs, and keep them in step with their sources.")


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
    build: Annotated[
        Path | None, typer.Option("--build-dir", "-p", help="The folder that holds compile_commands.json.")
    ] = None,
    root: Annotated[
        Path | None, typer.Option(help="The project's root. Default: the build's source folder, or this one.")
    ] = None,
    stubs_dir: Annotated[Path | None, typer.Option(help="Default: tests/stubs under the root.")] = None,
    compiler: Annotated[
        str, typer.Option(envvar="CC", help="The compiler, when there is no database.")
    ] = "cc",
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a stub is stale.")] = False,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Default: one per core.")] = None,
) -> None:
    """Write or update the stubs of C sources. Edits are kept."""
    from core.stubs.sync import sync as sync_stubs
    from integrations.stubs import project, report

    found = project.find(arguments or [], build, root, stubs_dir, compiler)
    outcomes = sync_stubs(
        found.units, found.layout, check=check, prune=found.is_whole, jobs=jobs, progress=report.progress
    )
    report.changes(outcomes, check=check)
    report.selectors(outcomes)
    report.summary(outcomes, found, check=check)
    report.stop_on_failure(outcomes)
    if check and any(outcome.status != "unchanged" for outcome in outcomes):
        raise typer.Exit(1)


@app.command(hidden=True)
def link(plan: Path) -> None:
    """The build step of utbot_add_stubs()."""
    from integrations.stubs.cmake_step import build_archive

    build_archive(plan)


def cmake_dir() -> None:
    """Print the folder of the CMake package, for -DUTBotStubs_DIR."""
    installed = Path(__file__).parent / "cmake"
    print(installed if installed.is_dir() else Path(__file__).parents[2] / "cmake")
