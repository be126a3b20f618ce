"""Runs solc through its standard JSON interface."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from core.solidity.ast import Tree
from core.solidity.declared import Declared, read_declared, without_bulk
from core.solidity.source import Source
from core.support import process
from core.support.errors import BaselineError, UnderstudyError
from core.support.grouping import batches

Version = tuple[int, ...]
OLDEST: Version = (0, 6, 0)
MAX_SOURCE_BYTES = 2_000_000
_BYTES_PER_OUTLINE = 1_500_000  # of source; its AST is about 25 MB of JSON
_PRINTED_ERROR = re.compile(r"^\w*Error\b.*?(?=^\w*Error\b|^Warning\b|\Z)", re.MULTILINE | re.DOTALL)
_PRINTED_PLACE = re.compile(r"--> (.+?):(\d+):(\d+):")


def parse_version(text: str) -> Version | None:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else None


def version_name(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class Solc:
    path: Path
    version: Version
    is_javascript: bool = False

    @classmethod
    def at(cls, path: Path) -> Solc:
        answer = process.run([path, "--version"], timeout=60)
        version = parse_version(answer.stdout)
        if not version:
            raise UnderstudyError(f"{path} is not a Solidity compiler:\n{answer.log}", "Name a solc binary.")
        return cls(path, version, "Emscripten" in answer.stdout)

    def __str__(self) -> str:
        return f"{'solc-js' if self.is_javascript else 'solc'} {version_name(self.version)}"


@dataclass(frozen=True)
class Diagnostic:
    message: str
    path: str = ""
    offset: int = -1


@dataclass(frozen=True)
class Compilation:
    """A compiler with a project's settings. Imports are read from under `folder`."""

    solc: Solc
    folder: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    prefix: str = ""  # what the build tool puts before a file's path to name it to solc

    def parse(self, sources: Sequence[Source]) -> list[Tree]:
        for source in sources:
            if len(source.data) > MAX_SOURCE_BYTES:
                raise UnderstudyError(
                    f"{source.path} is larger than the limit of {MAX_SOURCE_BYTES:,} bytes",
                    "Name the other sources, or split this one.",
                )
        output = self._compile(sources, {"": ["ast"]})
        self._must_compile(output)
        via_ir = bool(self.settings.get("viaIR"))

        @cache
        def declared() -> Declared:
            files = output["sources"]
            if len(files) > len(sources):  # the same request gives the imports the same ids
                units = {self.prefix + source.path: source for source in sources}
                files = self._ask(units, {"*": {"": ["ast"]}}, object_hook=without_bulk)["sources"]
            return read_declared(file["ast"] for file in files.values())

        return [
            Tree(output["sources"][s.path]["ast"], s, self.solc.version, via_ir, declared) for s in sources
        ]

    def parse_each(self, units: Mapping[str, Source]) -> Iterator[Tree]:
        """The ASTs of a whole build, whose files are given by solc's names for them.

        Only a few are held at a time. Every run of solc gets all the files, so node ids agree.
        """
        for batch in batches(units, lambda unit: len(units[unit].data), _BYTES_PER_OUTLINE):
            output = self._ask(units, {unit: {"": ["ast"]} for unit in batch})
            self._must_compile(output)
            for unit in batch:
                yield Tree(output["sources"].pop(unit)["ast"], units[unit], self.solc.version)

    def check(self, sources: Sequence[Source], *, with_code: bool = False) -> list[Diagnostic]:
        """The errors that solc finds. Only generating code, which is slow, finds a stack that is too deep."""
        return _errors(self._compile(sources, {"*": ["evm.bytecode.object"]} if with_code else {}))

    def optimised(self, sources: Sequence[Source]) -> Any:
        """solc's output with each contract's code, optimised and free of any hash of its source."""
        optimizer = {**self.settings.get("optimizer", {}), "enabled": True}
        settings = {**self.settings, "optimizer": optimizer, "metadata": {"bytecodeHash": "none"}}
        outputs = ["evm.bytecode.object", "evm.bytecode.sourceMap", "evm.deployedBytecode.sourceMap"]
        return replace(self, settings=settings)._compile(sources, {"*": outputs})

    def _must_compile(self, output: Any) -> None:
        if errors := _errors(output):
            details = "\n".join(error.message for error in errors[:5])
            raise BaselineError(
                f"the unmutated source does not compile with {self.solc}:\n{details}",
                "Fix the error, then run again.",
            )

    def _compile(self, sources: Sequence[Source], outputs: dict[str, list[str]]) -> Any:
        if self.solc.version < OLDEST:
            raise UnderstudyError(
                f"{sources[0].path} needs {self.solc}; the oldest supported is {version_name(OLDEST)}",
                "Name only sources that a newer compiler builds.",
            )
        units = {self.prefix + source.path: source for source in sources}
        return self._without_prefix(self._ask(units, dict.fromkeys(units, outputs)))

    def _ask(self, units: Mapping[str, Source], selection: Mapping[str, Any], **reading: Any) -> Any:
        settings = {key: value for key, value in self.settings.items() if key != "modelChecker"}
        request = {
            "language": "Solidity",
            "sources": {unit: {"content": source.text} for unit, source in units.items()},
            "settings": settings | {"outputSelection": selection},
        }
        command = [str(self.solc.path), "--standard-json", *self.arguments]
        answer = process.run(command, cwd=self.folder, stdin=json.dumps(request))
        try:
            return json.loads(answer.stdout, **reading)
        except json.JSONDecodeError as error:
            raise UnderstudyError(f"{self.solc} failed:\n{answer.log}", "Check the compiler.") from error
        except RecursionError as error:
            paths = ", ".join(units[unit].path for unit in selection if unit in units)
            raise UnderstudyError(
                f"code in {paths} nests deeper than about 400 levels",
                "Name the other sources, or split the longest expression.",
            ) from error

    def _without_prefix(self, output: Any) -> Any:
        for part in "sources", "contracts":
            output[part] = {
                name.removeprefix(self.prefix): value for name, value in output.get(part, {}).items()
            }
        for error in output.get("errors", ()):
            if place := error.get("sourceLocation"):
                place["file"] = place["file"].removeprefix(self.prefix)
        return output


def errors_in(output: Any) -> list[Any]:
    """As solc gave them, without its warnings."""
    return [error for error in output.get("errors", ()) if error["severity"] == "error"]


def _errors(output: Any) -> list[Diagnostic]:
    return [
        Diagnostic(
            error.get("formattedMessage", error["message"]).strip(),
            error.get("sourceLocation", {}).get("file", ""),
            error.get("sourceLocation", {}).get("start", -1),
        )
        for error in errors_in(output)
    ]


def is_rejection(output: str) -> bool:
    """Whether a failed build's output shows that solc ran and refused the code. A crash is not that."""
    return any(words in output for words in ("Compiler run failed", "Compilation failed"))


def diagnostics_in(output: str, source_of: Callable[[str], Source | None]) -> list[Diagnostic]:
    """The errors that a build tool printed. Those in files that `source_of` knows get a location."""
    errors = []
    for message in _PRINTED_ERROR.findall(output):
        if (found := _PRINTED_PLACE.search(message)) and (source := source_of(found[1])):
            line, column = int(found[2]), int(found[3])
            lines = source.data.split(b"\n")[: line - 1]
            errors.append(Diagnostic(message, source.path, sum(len(text) + 1 for text in lines) + column - 1))
    return errors or [Diagnostic(output)]
