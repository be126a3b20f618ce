"""From the command line to the units to sync, and the place for their stubs."""

import json
import re
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.c import files
from core.c.commands import CPP_SUFFIXES, Unit, read_database
from core.stubs.layout import Layout
from core.support.errors import UnderstudyError, unknown_name
from integrations.cmake.build_folder import WORK_FOLDER, target_of, without_unity

# The objects of its probes, and of generated tests wherever they are kept.
_OUR_TARGET = re.compile(r"\.utbot\.dir/|CMakeFiles/utbot\.[^/]+\.dir/")


@dataclass(frozen=True)
class Project:
    """The units that a command works on, and where their stubs go."""

    units: list[Unit]
    layout: Layout
    is_whole: bool = False
    # Every unit of the build, and those among them whose language has no stubs.
    database: list[Unit] = field(default_factory=list)
    passed_over: list[Unit] = field(default_factory=list)

    @property
    def c_only(self) -> Project:
        return replace(self, units=[unit for unit in self.units if not unit.is_cpp])


def find(
    arguments: list[str], build: Path | None, root: Path | None, stubs: Path | None, compiler: str
) -> Project:
    first_flag = next((index for index, word in enumerate(arguments) if word.startswith("-")), len(arguments))
    named, flags = [source_file(word) for word in arguments[:first_flag]], arguments[first_flag:]
    if root and not root.is_dir():
        raise UnderstudyError(f"--root {root}: no such folder")
    if build is None:
        if not named:
            raise UnderstudyError(
                "nothing to sync", "Pass -p BUILD_DIR, or name files: sync a.c -- -Iinclude"
            )
        command = (*shlex.split(compiler), *flags)
        units = [Unit(source, Path.cwd(), command) for source in named]
        return Project(_in_order(units), _layout(root, stubs, None))

    database = (build if build.is_file() else build / "compile_commands.json").resolve()
    units = [with_flags(unit, flags) for unit in without_unity(read_database(database))]
    layout = _layout(root or _source_folder(database.parent, units), stubs, database.parent)
    if named:
        sources = [unit for unit in units if unit.is_stubbable]
        chosen = [unit for source in named for unit in _units_of(source, sources, database)]
        return Project(_in_order(chosen), layout, database=units)
    skipped = tuple(
        f"{folder}/" for folder in (layout.stubs, layout.root / "tests", database.parent / WORK_FOLDER)
    )
    own = [u for u in units if not str(u.source).startswith(skipped) and not _OUR_TARGET.search(u.output)]
    # Only a test that utbot_add_stubs() names has a probe.
    targets = set(map(target_of, units))
    own = [unit for unit in own if f"{target_of(unit)}.utbot" not in targets]
    sources = [unit for unit in own if unit.is_stubbable]
    return Project(sources, layout, True, units, [u for u in own if not u.is_stubbable and not u.is_assembly])


def _in_order(units: list[Unit]) -> list[Unit]:
    """Each header is read after those that were named before it."""
    headers = list(dict.fromkeys(unit.source for unit in units if unit.is_header))
    return [
        replace(unit, read_after=tuple(headers[: headers.index(unit.source)])) if unit.is_header else unit
        for unit in units
    ]


def with_flags(unit: Unit, flags: list[str]) -> Unit:
    return replace(unit, command=(*unit.flags.command, *flags)) if flags else unit


def source_file(word: str) -> Path:
    path = Path(word)
    if not path.is_file():
        raise UnderstudyError(f"{word}: no such file", "Name sources or headers; flags go after `--`.")
    if path.suffix not in (".c", ".h", *CPP_SUFFIXES):
        raise UnderstudyError(f"{word}: only C sources (.c), C headers (.h) and C++ sources are stubbed")
    return path.resolve()


def _units_of(source: Path, units: list[Unit], database: Path) -> list[Unit]:
    if source.suffix == ".h" and (c_units := [unit for unit in units if not unit.is_cpp]):
        # A header has no command of its own, so it takes that of a source that includes it.
        users = (unit for unit in c_units if source.name in files.read(unit.source))
        return [replace(next(users, c_units[0]), source=source)]
    if found := [unit for unit in units if unit.source == source]:
        return found
    raise unknown_name("source", str(source), (str(unit.source) for unit in units), str(database))


def _layout(root: Path | None, stubs: Path | None, build: Path | None) -> Layout:
    root = (root or Path.cwd()).resolve()
    return Layout(root, (stubs or root / "tests/stubs").resolve(), build)


def _source_folder(build: Path, units: list[Unit]) -> Path | None:
    if home := re.search(r"^CMAKE_HOME_DIRECTORY:\w+=(.+?)\r?$", files.read(build / "CMakeCache.txt"), re.M):
        return Path(home[1])
    if meson := files.read(build / "meson-info/meson-info.json"):
        return Path(json.loads(meson)["directories"]["source"])
    # bear leaves its database in the project's root.
    return build if sum(unit.source.is_relative_to(build) for unit in units) * 2 > len(units) else None
