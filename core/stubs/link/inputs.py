"""The sources and headers of one test, sorted by what happens to each."""

from dataclasses import dataclass, field

from core.c.commands import Unit
from core.c.link_plan import TestScope


@dataclass
class RealLibrary:
    """The sources of one library that are compiled as they are."""

    keeps_main: bool
    # A real link takes all of its objects together, as it does from anything but a static library.
    is_whole: bool
    # It is linked even if nothing refers to it, as self-registering tests are.
    is_always_linked: bool = False
    units: list[Unit] = field(default_factory=list)


@dataclass
class LinkInputs:
    """Everything that goes into one test program."""

    scope: TestScope
    # An empty source, whose command shows the flags that the test has for C.
    probe: Unit
    # The test program's own sources.
    test: list[Unit]
    real: list[RealLibrary] = field(default_factory=list)
    stubbed: list[Unit] = field(default_factory=list)
    # The stubbed sources that a real link would take whether or not anything calls them.
    always_linked: set[Unit] = field(default_factory=set)
    headers: list[Unit] = field(default_factory=list)
    # Sources of stubbed libraries that are neither C nor C++.
    passed_over: list[Unit] = field(default_factory=list)
