"""Reads plan.txt, in which the CMake package lists one test's settings and the targets that it links."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from core.c import files
from core.c.link_plan import TestScope
from core.stubs.layout import Layout


@dataclass(frozen=True, eq=False)
class CMakeTarget:
    name: str
    # UNDER_TEST, KEEP or REPLACE where the call names it; OWNER where it holds a source under test.
    named_as: str
    # CMake's type, or WHOLE_ARCHIVE.
    type: str
    links: list[str]
    # The targets whose objects it takes in with $<TARGET_OBJECTS:...>.
    embedded: list[str]
    interface_sources: list[Path]

    @property
    def is_whole(self) -> bool:
        """Whether a real link takes all of its objects together."""
        return self.type != "STATIC_LIBRARY"


@dataclass
class LinkGraph:
    """One call of utbot_add_stubs(), after CMake has evaluated it for one configuration."""

    settings: dict[str, str] = field(default_factory=dict)
    targets: dict[str, CMakeTarget] = field(default_factory=dict)

    @property
    def scope(self) -> TestScope:
        real = {name for name, target in self.targets.items() if target.named_as in ("UNDER_TEST", "KEEP")}
        return TestScope(real, set(self.paths("sources")), use_stubs=self.settings["use_stubs"] == "1")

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


def _items(value: str) -> list[str]:
    return [item for item in value.split(";") if item]


def read_graph(path: Path) -> LinkGraph:
    graph = LinkGraph()
    for line in files.decode(path.read_bytes()).splitlines():
        match line.split("\t"):
            case [name, value]:
                graph.settings[name] = value
            case [name, named_as, kind, links, sources, interface_sources]:
                # Commas come from $<LINK_GROUP:...>, and @ marks $<TARGET_OBJECTS:...>.
                linked = re.split("[;,]", links)
                embedded = [item[1:] for item in _items(sources) if item.startswith("@")]
                shared = _items(interface_sources)
                linked += [item[1:] for item in shared if item.startswith("@")]
                paths = [Path(item).resolve() for item in shared if not item.startswith("@")]
                graph.targets[name] = CMakeTarget(name, named_as, kind, linked, embedded, paths)
    return graph
