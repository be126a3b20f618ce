"""Reads the link graph that the CMake package wrote, and gives each source of a test its role."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit, read_database
from core.stubs.layout import Layout
from core.support.grouping import grouped
from integrations.cmake.headers import header_units
from integrations.stubs.project import OBJECT_FOLDER, WORK_FOLDER, target_of, without_unity


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    # UNDER_TEST, KEEP or REPLACE where the call names it; OWNER where it holds a source under test.
    named_as: str
    # CMake's type, or WHOLE_ARCHIVE.
    type: str
    links: list[str]
    embedded: list[str]
    interface_sources: list[Path]

    @property
    def is_whole(self) -> bool:
        """Whether a real link takes all of its objects together."""
        return self.type != "STATIC_LIBRARY"


@dataclass
class Plan:
    settings: dict[str, str] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)

    @property
    def use_stubs(self) -> bool:
        return self.settings["use_stubs"] == "1"

    @property
    def layout(self) -> Layout:
        return Layout(self.path("root"), self.path("stubs"), self.path("build"))

    @property
    def system_names(self) -> list[str]:
        """The system headers that have a namesake in a library's include folder."""
        return sorted(set(_items(self.settings.get("system_names", ""))))

    def path(self, name: str) -> Path:
        return Path(self.settings[name]).resolve()

    def paths(self, name: str) -> list[Path]:
        return [Path(item).resolve() for item in _items(self.settings[name])]


@dataclass
class Cast:
    probe: Unit
    # The test program's own sources.
    test: list[Unit]
    real: dict[Target, list[Unit]] = field(default_factory=lambda: defaultdict(list))
    # The real targets that are linked even if nothing refers to them, such as self-registering tests.
    forced: set[Target] = field(default_factory=set)
    stubbed: list[Unit] = field(default_factory=list)
    # The stubbed sources that a real link would take whether or not anything calls them.
    always_linked: set[Unit] = field(default_factory=set)
    headers: list[Unit] = field(default_factory=list)
    # Sources of stubbed libraries that are neither C nor C++.
    passed_over: list[Unit] = field(default_factory=list)


def _items(value: str) -> list[str]:
    return [item for item in value.split(";") if item]


def read_plan(path: Path) -> Plan:
    plan = Plan()
    for line in files.decode(path.read_bytes()).splitlines():
        match line.split("\t"):
            case [name, value]:
                plan.settings[name] = value
            case [name, named_as, kind, links, sources, interface_sources]:
                # Commas come from $<LINK_GROUP:...>, and @ marks $<TARGET_OBJECTS:...>.
                linked = re.split("[;,]", links)
                embedded = [item[1:] for item in _items(sources) if item.startswith("@")]
                shared = _items(interface_sources)
                linked += [item[1:] for item in shared if item.startswith("@")]
                paths = [Path(item).resolve() for item in shared if not item.startswith("@")]
                plan.targets[name] = Target(name, named_as, kind, linked, embedded, paths)
    return plan


def _linked(plan: Plan) -> dict[str, Target]:
    """Every target that the test links in this configuration, with the target whose role it takes."""
    linked: dict[str, Target] = {}
    queue = [plan.settings["probe"], *(name for name, target in plan.targets.items() if target.named_as)]
    for name in queue:
        if name in plan.targets and name not in linked:
            linked[name] = plan.targets[name]
            queue += linked[name].links
    # Objects that a library is made of are part of that library, and of a real one first.
    settled = {name for name, target in linked.items() if target.named_as}
    for container in sorted(linked.values(), key=lambda target: target.named_as in ("", "REPLACE")):
        for part in container.embedded:
            if part in plan.targets and part not in settled:
                linked[part] = container
                settled.add(part)
    return linked


def _units_by_target(plan: Plan, database: list[Unit] | None) -> dict[str, list[Unit]]:
    """Only the test's own targets: every test reads the database, which holds the whole project."""
    names = {*plan.targets, plan.settings["test"]}

    def is_wanted(output: str) -> bool:
        folder = OBJECT_FOLDER.search(output)
        return bool(folder and folder[1] in names and plan.settings["configuration"] in ("", folder[2]))

    if database is None:
        database = without_unity(read_database(plan.path("build") / "compile_commands.json", is_wanted))
    return defaultdict(list, grouped((unit for unit in database if is_wanted(unit.output)), target_of))


def _without(work: Path, unit: Unit) -> Unit:
    """The test's flags name headers that the build step has yet to write."""
    flags = unit.flags
    kept = (
        (flag, value)
        for flag, value in flags.preprocessor
        if not (value.startswith("/") and Path(value).resolve().is_relative_to(work))
    )
    return replace(unit, command=tuple(replace(flags, preprocessor=tuple(kept)).command))


def cast_of(plan: Plan, database: list[Unit] | None = None) -> Cast:
    units, linked = _units_by_target(plan, database), _linked(plan)
    test = plan.targets[plan.settings["probe"]]
    under_test = set(plan.paths("sources"))
    lenders = {source: linked[name] for name in linked for source in plan.targets[name].interface_sources}
    compiled = {unit.source for unit in units[plan.settings["test"]]}
    probe = next(unit for unit in units[test.name] if unit.source == plan.path("probe_source"))
    work = plan.path("build") / WORK_FOLDER
    cast = Cast(_without(work, probe), [_without(work, unit) for unit in units[plan.settings["test"]]])
    tested = [unit for unit in cast.test if unit.source in under_test]
    kept: list[Unit] = []
    for name in linked:
        for unit in units[name]:
            if unit is probe or unit.source in compiled:
                continue
            target = lenders.get(unit.source, linked[name])
            if unit.source in lenders:
                compiled.add(unit.source)  # Each user of the library compiles it; one copy will do.
            replaced = target.named_as not in ("UNDER_TEST", "KEEP") and unit.source not in under_test
            if not replaced or not plan.use_stubs:
                cast.real[target].append(unit)
                loose = target.type == "OBJECT_LIBRARY" and name in test.links + test.embedded
                if loose or name == test.name or target is test or target.type == "WHOLE_ARCHIVE":
                    cast.forced.add(target)
            if not unit.is_stubbable:
                cast.passed_over += [unit] if replaced and plan.use_stubs else []
            elif not replaced:
                (kept if target.named_as == "KEEP" else tested).append(unit)
            else:
                cast.stubbed.append(unit)
                if target.is_whole:
                    cast.always_linked.add(unit)
    cast.headers = list(header_units(list(dict.fromkeys(plan.paths("headers"))), [tested, kept], cast.probe))
    return cast
