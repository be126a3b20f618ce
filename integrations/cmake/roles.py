"""Gives each source in a test's link graph its role: real, stubbed or passed over."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from core.c.commands import Unit, read_database
from core.stubs.link.inputs import LinkInputs, RealLibrary
from core.support.grouping import grouped
from integrations.cmake.build_folder import OBJECT_FOLDER, WORK_FOLDER, target_of, without_unity
from integrations.cmake.graph import CMakeTarget, LinkGraph
from integrations.cmake.headers import header_units


def link_inputs(graph: LinkGraph, database: list[Unit] | None = None) -> LinkInputs:
    """`database` saves reading compile_commands.json again."""
    units, linked = _units_by_target(graph, database), _linked(graph)
    test = graph.targets[graph.settings["probe"]]
    probe = next(unit for unit in units[test.name] if unit.source == graph.path("probe_source"))
    own_units, work = units[graph.settings["test"]], graph.path("build") / WORK_FOLDER
    scope = graph.scope
    inputs = LinkInputs(
        scope, _without_work_files(work, probe), [_without_work_files(work, unit) for unit in own_units]
    )
    # An INTERFACE source belongs to the library that lists it, though each user of that library compiles it.
    listed_by = {source: linked[name] for name in linked for source in graph.targets[name].interface_sources}
    compiled = {unit.source for unit in own_units}
    real: dict[CMakeTarget, RealLibrary] = {}
    tested, kept = [unit for unit in inputs.test if unit.source in scope.sources], list[Unit]()
    for name in linked:
        for unit in units[name]:
            if unit is probe or unit.source in compiled:
                continue
            target = listed_by.get(unit.source, linked[name])
            if unit.source in listed_by:
                compiled.add(unit.source)  # One copy will do.
            if scope.is_real(target.name, unit.source):
                library = real.setdefault(target, RealLibrary(target.named_as == "KEEP", target.is_whole))
                library.units.append(unit)
                library.is_always_linked |= _is_always_linked(target, name, test)
            elif not unit.is_stubbable:
                inputs.passed_over.append(unit)
            if not unit.is_stubbable:
                continue
            if scope.covers(target.name, unit.source):
                (kept if target.named_as == "KEEP" else tested).append(unit)
            else:
                # Also when stubs are off, because the test still names their variables.
                inputs.stubbed.append(unit)
                if target.is_whole:
                    inputs.always_linked.add(unit)
    inputs.real = list(real.values())
    headers = list(dict.fromkeys(graph.paths("headers")))
    inputs.headers = list(header_units(headers, [tested, kept], inputs.probe))
    return inputs


def _is_always_linked(target: CMakeTarget, compiled_by: str, test: CMakeTarget) -> bool:
    """Whether a real link of the test would take the target's objects even if nothing called them."""
    are_loose_objects = target.type == "OBJECT_LIBRARY" and compiled_by in test.links + test.embedded
    return are_loose_objects or compiled_by == test.name or target is test or target.type == "WHOLE_ARCHIVE"


def _linked(graph: LinkGraph) -> dict[str, CMakeTarget]:
    """Every target that the test links in this configuration, with the target whose role it takes."""
    linked: dict[str, CMakeTarget] = {}
    queue = [graph.settings["probe"], *(name for name, target in graph.targets.items() if target.named_as)]
    for name in queue:
        if name in graph.targets and name not in linked:
            linked[name] = graph.targets[name]
            queue += linked[name].links
    # Objects that a library is made of are part of that library, and of a real one first.
    settled = {name for name, target in linked.items() if target.named_as}
    for container in sorted(linked.values(), key=lambda target: target.named_as in ("", "REPLACE")):
        for part in container.embedded:
            if part in graph.targets and part not in settled:
                linked[part] = container
                settled.add(part)
    return linked


def _units_by_target(graph: LinkGraph, database: list[Unit] | None) -> dict[str, list[Unit]]:
    """Keeps only this test's targets, for speed: every test reads the whole project's database."""
    names = {*graph.targets, graph.settings["test"]}

    def is_wanted(output: str) -> bool:
        folder = OBJECT_FOLDER.search(output)
        return bool(folder and folder[1] in names and graph.settings["configuration"] in ("", folder[2]))

    if database is None:
        database = without_unity(read_database(graph.path("build") / "compile_commands.json", is_wanted))
    return defaultdict(list, grouped((unit for unit in database if is_wanted(unit.output)), target_of))


def _without_work_files(work: Path, unit: Unit) -> Unit:
    """Drops the flags that name files under `work`, which the build step has yet to write."""
    flags = unit.flags
    kept = (
        (flag, value)
        for flag, value in flags.preprocessor
        if not (value.startswith("/") and Path(value).resolve().is_relative_to(work))
    )
    return replace(unit, command=tuple(replace(flags, preprocessor=tuple(kept)).command))
