"""The stubs that a CMake build's tests use, which are those that the build itself syncs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.stubs.layout import Layout
from core.support.grouping import grouped
from core.testgen.emit.origin import origin_of
from integrations.cmake.graph import Plan, cast_of, read_plan
from integrations.stubs.project import WORK_FOLDER, Project, target_of


@dataclass
class InUse:
    # For each stubs folder. There is none if the build calls neither of our CMake functions.
    units: dict[Layout, list[Unit]] = field(default_factory=dict)
    # The sources whose stubs a test cannot do without. Generated tests take whichever others can be written.
    required: set[Path] = field(default_factory=set)


def stubs_in_use(project: Project) -> InUse:
    build, found = project.layout.build, InUse()
    if build is None:
        return found
    targets = grouped(project.database, target_of)
    for plan in _plans(build):
        # A test that was removed leaves its folder behind.
        if plan.settings["probe"] in targets:
            cast = cast_of(plan, project.database)
            found.units.setdefault(plan.layout, []).extend([*cast.stubbed, *cast.headers])
            found.required |= {unit.source for unit in [*cast.stubbed, *cast.headers]}
    for note in sorted((build / WORK_FOLDER).glob("*/stubs-dir.txt")):
        if (tests := targets.get(note.parent.name)) and tests[0].source.exists():
            layout = Layout(project.layout.root, Path(files.read(note)).resolve(), build)
            uses_stubs = origin_of(tests[0].source).use_stubs
            found.units.setdefault(layout, []).extend(project.c_only.units if uses_stubs else [])
    return found


def _plans(build: Path) -> Iterator[Plan]:
    folder = build / WORK_FOLDER
    yield from map(read_plan, sorted(folder.glob("*/plan.txt")))
    # With several configurations, those that have been built count, or else all of them.
    plans = sorted(folder.glob("*/*/plan.txt"))
    built = {plan.parent.name for plan in plans if plan.with_name("stamp").exists()}
    yield from (read_plan(plan) for plan in plans if not built or plan.parent.name in built)
