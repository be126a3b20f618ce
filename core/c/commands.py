"""Compile commands: reading a compilation database, and sorting a command's flags by purpose."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from core.c import files
from core.c.checksums import stored_checksum
from core.support.errors import UnderstudyError

CPP_SUFFIXES = {".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP"}
_LAUNCHERS = {"ccache", "sccache", "distcc", "icecc", "buildcache"}
_FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")
_PREPROCESSOR_FLAGS = (*_FOLDER_FLAGS, "-include", "-imacros", "-D", "-U")
_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ", "-MJ", "-include-pch", "--serialize-diagnostics")
_SIDE_EFFECT = re.compile(r"-[cSE]$|-M|-Wp,-M|--?save-temps|-Winvalid-pch|-Wa,-a|-fdump-|-o.")
_EXPORT_HINT = "Configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or record a build with `bear -- make`."


@dataclass(frozen=True)
class Flags:
    """A compile command without its input and outputs, with the preprocessor's flags set apart."""

    compiler: str
    preprocessor: tuple[tuple[str, str], ...]
    others: tuple[str, ...]

    @property
    def command(self) -> list[str]:
        """The command without its input and outputs."""
        return [self.compiler, *self.others, *(word for pair in self.preprocessor for word in pair)]

    @property
    def include_folders(self) -> list[str]:
        return [value for flag, value in self.preprocessor if flag in _FOLDER_FLAGS]

    @property
    def forced_includes(self) -> list[str]:
        return [value for flag, value in self.preprocessor if flag in ("-include", "-imacros")]

    @property
    def macros(self) -> dict[str, str]:
        """What the -D and -U flags leave defined."""
        macros = {}
        for flag, text in self.preprocessor:
            name, equals, value = text.partition("=")
            if flag == "-D":
                macros[name] = value if equals else "1"
            elif flag == "-U":
                macros.pop(name, None)
        return macros

    @property
    def is_c89(self) -> bool:
        standards = [flag for flag in self.others if flag.startswith("-std=") or flag == "-ansi"]
        return bool(standards and re.search(r"ansi|89$|90$|199409", standards[-1]))


@dataclass(frozen=True)
class Unit:
    """One source with one compile command. A header can be a unit too, to stub what it declares."""

    source: Path
    directory: Path
    command: str | tuple[str, ...]
    output: str = ""
    # Where the command was found, and which of the source's commands it is there. Together they tell
    # a second configuration from one whose flags changed.
    database: str = ""
    slot: str = ""
    # For a header: those that are included before it.
    read_after: tuple[Path, ...] = ()
    # The last of `read_after` is an umbrella header, which includes this one.
    is_included: bool = False
    # The user named only that umbrella, not this header.
    is_part: bool = False
    # The build includes these headers itself, ahead of the stub.
    is_preincluded: bool = False

    @property
    def headers(self) -> tuple[Path, ...]:
        """What to include, in order, to see this header."""
        return self.read_after if self.is_included else (*self.read_after, self.source)

    @property
    def is_header(self) -> bool:
        return self.source.suffix == ".h"

    @property
    def is_cpp(self) -> bool:
        return self.source.suffix in CPP_SUFFIXES

    @property
    def is_assembly(self) -> bool:
        return self.source.suffix.lower() in (".s", ".sx", ".asm")

    @property
    def is_stubbable(self) -> bool:
        return self.source.suffix == ".c" or self.is_cpp

    @property
    def language(self) -> str:
        return "c++" if self.is_cpp else "c"

    @cached_property
    def identity(self) -> str:
        """Names this configuration of the source in the cache."""
        return stored_checksum(self.database, self.slot)

    @cached_property
    def command_text(self) -> str:
        text = self.command if isinstance(self.command, str) else "\0".join(self.command)
        return "\0".join(self._words()) if "@" in text else text

    @cached_property
    def flags(self) -> Flags:
        words = self._words()
        compiler = next((word for word in words if Path(word).name not in _LAUNCHERS), "cc")
        preprocessor, others = [], []
        for word in words:
            if word in _OUTPUT_FLAGS:
                next(words, "")
            elif flag := next((flag for flag in _PREPROCESSOR_FLAGS if word.startswith(flag)), None):
                preprocessor.append((flag, word.removeprefix(flag) or next(words, "")))
            elif not _SIDE_EFFECT.match(word) and not self._is_input(word):
                others.append(word)
        if os.sep in compiler:
            compiler = str(self.directory / compiler)
        return Flags(compiler, tuple(preprocessor), tuple(others))

    @cached_property
    def forced_headers(self) -> list[str]:
        """What -include puts ahead of the source, with CMake's precompiled header taken apart."""
        found = []
        for name in self.flags.forced_includes:
            path = self.directory / name
            if path.name.startswith("cmake_pch."):
                found += re.findall(r"(?m)^#include (.+?)\r?$", files.read(path))
            else:
                found.append(f'"{path.resolve() if path.exists() else name}"')
        return found

    def including(self, headers: Iterable[Path | str]) -> list[str]:
        """The flags that include these in order."""
        return [word for header in self.not_forced(headers) for word in ("-include", header)]

    def not_forced(self, headers: Iterable[Path | str]) -> list[str]:
        """Leaves out those that the command includes already, as they may have no include guard."""
        return [str(header) for header in headers if f'"{header}"' not in self.forced_headers]

    def _is_input(self, word: str) -> bool:
        return not word.startswith("-") and (
            word.endswith((".c", ".o")) or (self.directory / word).resolve() == self.source
        )

    def _words(self) -> Iterator[str]:
        try:
            words = shlex.split(self.command) if isinstance(self.command, str) else self.command
            return iter(list(self._expand(words)))
        except (ValueError, OSError, RecursionError) as error:
            raise UnderstudyError(
                f"{self.source}: cannot read its compile command: {error}", "Generate the database again."
            ) from error

    def _expand(self, words: Sequence[str]) -> Iterator[str]:
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word.startswith("@"):
                yield from self._expand(shlex.split((self.directory / word[1:]).read_text("utf-8-sig")))
            elif word.startswith(("-Wp,-D", "-Wp,-U")):
                yield from word.split(",")[1:]
            elif word != "-Xclang" or (following.startswith("-") and not following.startswith("-include")):
                yield word


def read_database(path: Path, wanted: Callable[[str], bool] | None = None) -> list[Unit]:
    """The units of a compile_commands.json, or only those whose object file is `wanted`."""
    try:
        entries = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise UnderstudyError(f"{path}: no such file", _EXPORT_HINT) from None
    except ValueError as error:
        raise UnderstudyError(f"{path}: not valid JSON: {error}", _EXPORT_HINT) from error
    if not isinstance(entries, list):
        raise UnderstudyError(f"{path}: expected a list of compile commands", _EXPORT_HINT)
    units, seen = [], Counter[Path]()
    for number, entry in enumerate(entries, 1):
        try:
            unit = _unit(entry, path, number, wanted)
        except ValueError as error:
            raise UnderstudyError(
                f"{path}: entry {number} has a path that this system cannot use: {error}",
                "Use a UTF-8 locale.",
            ) from error
        if unit:
            seen[unit.source] += 1
            units.append(replace(unit, database=str(path), slot=unit.output or str(seen[unit.source])))
    return units


def _unit(entry: object, database: Path, number: int, wanted: Callable[[str], bool] | None) -> Unit | None:
    command: str | tuple[str, ...]
    match entry:
        case {"directory": str(folder), "file": str(file), "arguments": [_, *_] as arguments}:
            command = tuple(map(str, arguments))
        case {"directory": str(folder), "file": str(file), "command": str(line)} if line.strip():
            command = line
        case _:
            raise UnderstudyError(
                f"{database}: entry {number} needs 'directory', 'file', and 'command' or 'arguments'",
                _EXPORT_HINT,
            )
    found = re.search(r' -o ("[^"]+"|\S+)', command if isinstance(command, str) else " ".join(command))
    output = found[1].strip('"') if found else ""
    if wanted and not wanted(output):
        return None
    directory = database.parent.absolute() / folder
    return Unit((directory / file).resolve(), directory, command, output)
