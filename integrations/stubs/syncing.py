"""`understudy stubs sync`."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from core.c.commands import Unit
from core.stubs.layout import Layout
from core.stubs.sync.folder import sync
from core.support.errors import UnderstudyError
from integrations.cli import console
from integrations.cmake.in_use import StubsInUse, stubs_in_use
from integrations.stubs import report
from integrations.stubs.project import Project


@dataclass(frozen=True)
class SyncOptions:
    check: bool
    exclude: list[str]
    # The stubs folder was named, so the build's other ones are of no interest.
    only_folder: bool
    jobs: int | None


def sync_project(project: Project, options: SyncOptions) -> bool:
    """Tells whether every stub was up to date already."""
    excluded = _Exclusions(options.exclude, project.layout)
    asks_build = project.is_whole or any(unit.is_header for unit in project.units)
    used = (
        stubs_in_use(project.layout, project.database, project.c_only.units) if asks_build else StubsInUse()
    )
    in_use = {
        layout: units
        for layout, units in used.units.items()
        if layout == project.layout or (layout.root == project.layout.root and not options.only_folder)
    }
    if not project.units and not in_use:
        raise UnderstudyError(
            f"the database in {project.layout.build} lists no C or C++ source outside tests/",
            "Name the sources to sync, or pass the project's folder with --root.",
        )
    only_in_use = options.check and project.is_whole and bool(in_use)
    if not only_in_use:
        report.passed_over(unit for unit in project.passed_over if not excluded(unit.source))
    everything = []
    for layout, units in (in_use if only_in_use else _with_builds_headers(project, in_use)).items():
        outcomes = sync(
            units,
            layout,
            check=options.check,
            prune=project.is_whole and not only_in_use,
            excluded=excluded,
            jobs=options.jobs,
            progress=report.progress,
        )
        if only_in_use:
            outcomes = [o for o in outcomes if o.status != "failed" or o.source in used.required]
        else:
            report.selectors(outcomes)
        report.changes(outcomes, check=options.check)
        report.summary(outcomes, layout.stubs, check=options.check)
        everything += outcomes
    for glob in excluded.unused(project.database):
        console.warn(f"--exclude {glob} matches no source. Give a path from {project.layout.root}")
    report.stop_on_failure(everything)
    return all(outcome.status == "unchanged" for outcome in everything)


def _with_builds_headers(project: Project, in_use: dict[Layout, list[Unit]]) -> dict[Layout, list[Unit]]:
    """Adds the units that the build syncs, so that --check passes afterwards and HEADERS are read alike."""
    if project.is_whole:
        return in_use | {project.layout: [*project.units, *in_use.get(project.layout, [])]}
    headers = [unit for unit in in_use.get(project.layout, []) if unit.is_header]
    units = [[h for h in headers if h.source == unit.source] or [unit] for unit in project.units]
    return {project.layout: [unit for group in units for unit in group]}


class _Exclusions:
    def __init__(self, globs: list[str], layout: Layout) -> None:
        self.layout, self.used = layout, set[str]()
        # An absolute path stays as it is.
        self.globs = {glob: os.path.relpath(layout.root / glob, layout.root) for glob in globs}

    def __call__(self, source: Path) -> bool:
        if not self.globs:
            return False
        path = Path(os.path.relpath(source, self.layout.root))
        names = [str(each) for each in (path, *path.parents)]
        found = {
            glob
            for glob, pattern in self.globs.items()
            if any(name == pattern or fnmatchcase(name, pattern) for name in names if name != ".")
        }
        self.used |= found
        return bool(found)

    def unused(self, others: list[Unit]) -> list[str]:
        """The globs that match neither a source that was asked about nor one of the `others`."""
        for unit in others:
            self(unit.source)
        return [glob for glob in self.globs if glob not in self.used]
