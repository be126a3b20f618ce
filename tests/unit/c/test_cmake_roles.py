"""From the link graph that CMake wrote to each source's role."""

from pathlib import Path

import pytest

from core.c.commands import Unit
from integrations.cmake.graph import read_graph
from integrations.cmake.roles import link_inputs

SOURCES = {
    "t": "t.c",
    "t.utbot": "probe.c",
    "logic": "logic.c",
    "board": "uart.c gpio.c boot.S",
    "unused": "x.c",
}


def roles(folder, *, board="", kind="STATIC_LIBRARY", sources="", use_stubs=1):
    """The test links `logic`, which is under test and links `board`."""
    settings = {"test": "t", "probe": "t.utbot", "probe_source": "/p/probe.c", "build": "/p/out"}
    settings |= {"configuration": "", "headers": "", "sources": sources, "use_stubs": use_stubs}
    rows = [
        *settings.items(),
        ("t.utbot", "", "OBJECT_LIBRARY", "logic", "", ""),
        ("logic", "UNDER_TEST", "STATIC_LIBRARY", "board", "", ""),
        ("board", board, kind, "", "", ""),
        ("unused", "", "STATIC_LIBRARY", "", "", ""),
    ]
    (folder / "plan.txt").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    database = [
        Unit(Path("/p", name), Path("/p/out"), "cc", f"CMakeFiles/{target}.dir/{name}.o")
        for target, names in SOURCES.items()
        for name in names.split()
    ]
    return link_inputs(read_graph(folder / "plan.txt"), database)


def stems(units):
    return " ".join(sorted(unit.source.stem for unit in units))


@pytest.mark.parametrize(
    ("given", "real", "stubbed", "passed_over"),
    [
        ({}, "logic", "gpio uart", "boot"),
        ({"board": "KEEP"}, "boot gpio logic uart", "", ""),
        ({"board": "OWNER", "sources": "/p/uart.c"}, "logic uart", "gpio", "boot"),
        ({"use_stubs": 0}, "boot gpio logic uart", "gpio uart", ""),
    ],
)
def test_each_source_is_real_stubbed_or_passed_over(tmp_path, given, real, stubbed, passed_over):
    inputs = roles(tmp_path, **given)
    assert stems(unit for library in inputs.real for unit in library.units) == real
    assert (stems(inputs.stubbed), stems(inputs.passed_over)) == (stubbed, passed_over)


@pytest.mark.parametrize(
    ("kind", "stubs", "real"),
    [
        ("STATIC_LIBRARY", "", False),
        ("SHARED_LIBRARY", "gpio uart", False),
        ("WHOLE_ARCHIVE", "gpio uart", True),
    ],
)
def test_what_is_linked_though_nothing_calls_it(tmp_path, kind, stubs, real):
    assert stems(roles(tmp_path, kind=kind).always_linked) == stubs
    assert roles(tmp_path, kind=kind, board="KEEP").real[-1].is_always_linked == real
