"""How CMake and our package lay out a build folder, and which target each compile command belongs to."""

import re
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit

# Where utbot_add_stubs() keeps its own files, under the build folder.
WORK_FOLDER = "utbot_stubs"
OBJECT_FOLDER = re.compile(r"CMakeFiles/([^/]+)\.dir/([^/]+)")


def target_of(unit: Unit) -> str:
    """The CMake target that compiles it, if there is one."""
    folder = OBJECT_FOLDER.search(unit.output)
    return folder[1] if folder else ""


def without_unity(units: list[Unit]) -> list[Unit]:
    """CMake's unity sources give way to the sources that they include, and precompiled headers go."""
    result = []
    for unit in units:
        if unit.source.parent.name == "Unity" and unit.source.name.startswith("unity_"):
            command = tuple(unit.flags.command)
            parts = re.findall(r'#include "(.+)"', files.read(unit.source))
            result += [replace(unit, source=Path(part).resolve(), command=command) for part in parts]
        elif not unit.source.name.startswith("cmake_pch."):
            result.append(unit)
    return result
