"""Reads the link graph that the CMake package wrote, and gives each source of a test its role."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import UnderstudyError
from core.stubs import files
from core.stubs.commands import Unit, read_database
from integrations.stubs.project import CPP_SUFFIXES, without_unity

_OBJECT_FOLDER = re.compile(r"CMakeFiles/([^/]+)\.dir/([^/]+)")


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    # UNDER_TEST, KEEP or REPLACE where the call names it; OWNER where it holds a source under test.
    named_as: str
    # Whether a real link takes every object of it, as it does for all but a static library.
    whole: bool
    links: list[str]
    embedded: list[str]
    interface_sources: list[Path]


@dataclass
class Plan:
    settings: dict[str, str] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)

    def path(self, name: str) -> Path:
        return Path(self.settings[name]).resolve()

    def paths(self, name: str) -> list[Path]:
        return [Path(item).resolve() for item in _items(self.settings[name])]


@dataclass
class Cast:
    real: dict[Target, list[Unit]] = field(default_factory=lambda: defaultdict(list))
    stubbed: list[Unit] = field(default_factory=list)
    # The stubbed sources that a real link would take whether or not anything calls them.
    always_linked: set[Unit] = field(default_factory=set)
    headers: list[Unit] = field(default_factory=list)


def _items(value: str) -> list[str]:
    return [item for item in value.split(";") if item]


def read_plan(path: Path) -> Plan:
    plan = Plan()
    for line in files.decode(path.read_bytes()).splitlines():
        match line.split("\t"):
            case [name, value]:
                plan.settings[name] = value
            case [name, named_as, whole, links, sources, interface_sources]:
                # Commas come from $<LINK_GROUP:...>, and @ marks $<TARGET_OBJECTS:...>.
                linked = re.split("[;,]", links)
                embedded = [item[1:] for item in _items(sources) if item.startswith("@")]
                shared = _items(interface_sources)
                linked += [item[1:] for item in shared if item.startswith("@")]
                paths = [Path(item).resolve() for item in shared if not item.startswith("@")]
                plan.targets[name] = Target(name, named_as, whole == "1", linked, embedded, paths)
    return plan


def _roles(plan: Plan) -> dict[str, str]:
    """The role of every target that the test links in this configuration."""
    roles: dict[str, str] = {}
    queue = [plan.settings["probe"], *(name for name, target in plan.targets.items() if target.named_as)]
    for name in queue:
        if name in plan.targets and name not in roles:
            roles[name] = plan.targets[name].named_as or "REPLACE"
            queue += plan.targets[name].links
    # Objects that a library is made of are part of that library.
    queue = sorted(roles, key=lambda name: roles[name] == "REPLACE")
    settled = {name for name in roles if plan.targets[name].named_as}
    for name in queue:
        for part in plan.targets[name].embedded:
            if part in plan.targets and (
                part not in roles or (roles[name] != "REPLACE" and part not in settled)
            ):
                roles[part] = roles[name]
                settled.add(part)
                queue.append(part)
    return roles


def _units_by_target(plan: Plan) -> dict[str, list[Unit]]:
    units = defaultdict(list)
    for unit in without_unity(read_database(plan.path("build") / "compile_commands.json")):
        folder = _OBJECT_FOLDER.search(unit.output)
        if folder and plan.settings["configuration"] in ("", folder[2]):
            units[folder[1]].append(unit)
    return units


def cast_of(plan: Plan) -> Cast:
    units, roles, cast = _units_by_target(plan), _roles(plan), Cast()
    use_stubs, under_test = plan.settings["use_stubs"] == "1", set(plan.paths("sources"))
    lenders = {source: name for name in roles for source in plan.targets[name].interface_sources}
    own_sources = {unit.source for unit in units[plan.settings["test"]]}
    probe = next(unit for unit in units[plan.settings["probe"]] if unit.source == plan.path("probe_source"))
    cast.headers = [replace(probe, source=header) for header in plan.paths("headers")]
    for name in roles:
        for unit in units[name]:
            if unit is probe or unit.source in own_sources:
                continue
            target = plan.targets[lenders.get(unit.source, name)]
            if unit.source in lenders:
                own_sources.add(unit.source)  # Each user of the library compiles it; one copy will do.
            replaced = roles[target.name] in ("REPLACE", "OWNER") and unit.source not in under_test
            if not replaced or not use_stubs:
                cast.real[target].append(unit)
            if replaced and unit.source.suffix == ".c":
                cast.stubbed.append(unit)
                if target.whole:
                    cast.always_linked.add(unit)
            elif replaced and use_stubs and unit.source.suffix in CPP_SUFFIXES:
                raise UnderstudyError(
                    f"{plan.settings['test']}: cannot stub {unit.source} of {target.name}: it is C++",
                    f"Link the real library with KEEP {target.name}, or name the file in UNDER_TEST.",
                )
    return cast
