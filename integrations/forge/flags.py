"""Reads a `forge test` command line as forge does, with forge's own help as the grammar."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from core.support import process
from core.support.errors import UnderstudyError, unknown_name

_OPTION = re.compile(r" {2,6}(?:(?P<short>-\w), )?(?P<long>--[\w-]+)(?:\.\.\.)?(?P<value>.*)")
_ALIASES = re.compile(r"\[(?:short )?alias(?:es)?: ([^\]]*)\]")
_NOT_IN_THE_HELP = {
    "--compiler-version": "--use",
    "--format-json": "--json",
    "--markdown": "--md",
    "--silent": "--quiet",
}


class Option(NamedTuple):
    flag: str  # in its long form
    values: tuple[str, ...] = ()

    @property
    def words(self) -> list[str]:
        # Joined, so that a value which starts with a dash stays a value.
        return [f"{self.flag}={self.values[0]}"] if len(self.values) == 1 else [self.flag, *self.values]


class _Shape(NamedTuple):
    flag: str
    takes_a_value: bool
    takes_many: bool


def read_options(forge: Path, words: Sequence[str]) -> Iterator[Option]:
    shapes = _shapes(process.run([forge, "test", "--help"]).stdout) if words else {}
    pending = list(words)
    while pending:
        word = pending.pop(0)
        if word == "--":
            continue
        if not word.startswith("-"):
            yield Option("--match-path", (word,))
            continue
        flag, _, joined = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
        shape = shapes.get(_NOT_IN_THE_HELP.get(flag, flag)) or _hidden(forge, flag, shapes)
        if joined and not shape.takes_a_value and not word.startswith("--"):  # as in -vvv
            pending.insert(0, f"-{joined}")
            joined = ""
        values = [joined.removeprefix("=")] if joined or word.endswith("=") else []
        while shape.takes_a_value and (shape.takes_many or not values) and pending and pending[0][:1] != "-":
            values.append(pending.pop(0))
        yield Option(shape.flag, tuple(values))


def objection(forge: Path, command: str, words: Sequence[str]) -> str:
    """Why a command of forge's refuses these words; empty if it takes them."""
    answer = process.run([forge, command, *words, "--help"])
    return answer.stderr.strip().splitlines()[0].removeprefix("error: ") if answer.returncode else ""


def _shapes(help_text: str) -> dict[str, _Shape]:
    shapes: dict[str, _Shape] = {}
    shape = None
    for line in help_text.splitlines():
        if found := _OPTION.match(line):
            shape = _Shape(found["long"], "<" in found["value"], "..." in found["value"])
            shapes |= dict.fromkeys(filter(None, (found["long"], found["short"])), shape)
        elif shape and (aliases := _ALIASES.search(line)):
            # Older versions list them without dashes.
            names = (name.strip("- ") for name in aliases[1].split(","))
            shapes |= {("-" if len(name) == 1 else "--") + name: shape for name in names}
    return shapes


def _hidden(forge: Path, flag: str, shapes: dict[str, _Shape]) -> _Shape:
    refusal = objection(forge, "test", [flag])
    if "unexpected argument" in refusal:
        raise unknown_name("forge test option", flag, shapes)
    if refusal and "value is required" not in refusal:
        raise UnderstudyError(f"forge refuses {flag}: {refusal}", "See `forge test --help`.")
    return _Shape(flag, takes_a_value=bool(refusal), takes_many=False)
