"""The stubs that a CMake build's tests use, which are those that the build itself syncs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.stubs.layout import Layout
from core.support.grouping import grouped
from core.testgen.emit.origin import origin_of
from integrations.cmake.build_folder import WORK_FOLDER, target_of
from integrations.cmake.graph import LinkGraph, read_graph
from integrations.cmake.roles import link_inputs


@dataclass
class StubsInUse:
    """The units that would be synced if the tests were built."""

    # For each stubs folder. There is none if the build calls neither of our CMake functions.
    units: dict[Layout, list[Unit]] = field(default_factory=dict)
    # The sources whose stubs a test cannot do without. Generated tests take whichever others can be written.
    required: set[Path] = field(default_factory=set)


def stubs_in_use(layout: Layout, database: list[Unit], c_units: list[Unit]) -> StubsInUse:
    """`c_units` are the project's own C sources, all of which a generated test syncs."""
    build, found = layout.build, StubsInUse()
    if build is None:
        return found
    targets = grouped(database, target_of)
    for graph in _graphs(build):
        # A test that was removed leaves its folder behind.
        if graph.settings["probe"] in targets:
            inputs = link_inputs(graph, database)
            units = [*inputs.stubbed, *inputs.headers]
            found.units.setdefault(graph.layout, []).extend(units)
            found.required |= {unit.source for unit in units}
    for note in sorted((build / WORK_FOLDER).glob("*/stubs-dir.txt")):
        if (tests := targets.get(note.parent.name)) and tests[0].source.exists():
            stubs = Layout(layout.root, Path(files.read(note)).resolve(), build)
            uses_stubs = origin_of(tests[0].source).use_stubs
            found.units.setdefault(stubs, []).extend(c_units if uses_stubs else [])
    return found


def _graphs(build: Path) -> Iterator[LinkGraph]:
    folder = build / WORK_FOLDER
    yield from map(read_graph, sorted(folder.glob("*/plan.txt")))
    # With several configurations, those that have been built count, or else all of them.
    plans = sorted(folder.glob("*/*/plan.txt"))
    built = {plan.parent.name for plan in plans if plan.with_name("stamp").exists()}
    yield from (read_graph(plan) for plan in plans if not built or plan.parent.name in built)
