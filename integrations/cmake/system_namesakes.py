"""Keeps a library's private header reachable when it is named like a system one, such as time.h.

The test searches that library's folder last, so its `<time.h>` is the system's. Forwarding headers lead
its `"time.h"`, and the includes in a stub's header, to the library's.
"""

from pathlib import Path

from core.c.checksums import stored_checksum
from core.c.commands import Unit
from core.stubs.sync.outcome import Outcome


class SystemNamesakes:
    """Writes the forwarding headers. `names` are the system headers that a library also has."""

    def __init__(self, names: list[str], test: list[Unit]) -> None:
        self.names = names
        self.last = [folder for unit in test for folder in _folders(unit, "-idirafter")]
        self.own = [f for unit in test for f in _folders(unit, "-I", "-isystem") if f not in self.last]

    def around(self, outcome: Outcome, lines: list[str]) -> list[str]:
        """Makes the lines see the headers that the stub's source does."""
        switches = [_switch(header) for header in self._read_by(outcome).values()]
        return [*(f"#define {each}" for each in switches), *lines, *(f"#undef {each}" for each in switches)]

    def forwarders(self, outcomes: list[Outcome], include: Path, quoted: Path) -> dict[Path, str]:
        """The text of each file. Only `#include "..."` searches `quoted`."""
        read = [self._read_by(outcome) for outcome in outcomes]
        texts = {}
        for name in self.names:
            headers = sorted({each[name] for each in read if name in each})
            if headers:
                texts[include / name] = _forwarder(headers, f"#include_next <{name}>")
            if not _find(name, self.own) and (header := _find(name, self.last)):
                texts[quoted / name] = _forwarder(headers, f'#include "{header}"')
        return texts

    def _read_by(self, outcome: Outcome) -> dict[str, Path]:
        if not self.names:
            return {}
        folders = _folders(outcome.units[0], "-I", "-isystem")
        inputs = {path for record in outcome.records.values() for path in record.inputs}
        return {
            name: header
            for name in self.names
            if (header := _find(name, folders)) and str(header.resolve()) in inputs
            if any(header == folder / name for folder in self.last)
        }


def _folders(unit: Unit, *flags: str) -> list[Path]:
    pairs = unit.flags.preprocessor
    return [(unit.directory / value).resolve() for wanted in flags for flag, value in pairs if flag == wanted]


def _find(name: str, folders: list[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _switch(header: Path) -> str:
    return f"UTBOT_PRIVATE_{stored_checksum(str(header))[:12]}"


def _forwarder(headers: list[Path], otherwise: str) -> str:
    lines = ["#pragma GCC system_header", "#if 0"]
    for header in headers:
        # The switch is off meanwhile, as the header's own #include_next comes back here.
        switch = _switch(header)
        lines += [f"#elif defined {switch}", f"#undef {switch}", f'#include "{header}"', f"#define {switch}"]
    return "\n".join([*lines, "#else", otherwise, "#endif", ""])
