"""`gas_snapshot_check`. forge leaves it out when it prints JSON, so it is done here in the same way."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.campaign.trial import Outcome
from core.support.errors import UnderstudyError
from integrations.forge.results import ForgeResult


class GasSnapshots:
    def __init__(self, folder: Path) -> None:
        self._stored = cache(lambda group: _read(folder / f"{group}.json"))
        self._last_writer: dict[tuple[str, str, tuple[str, str]], str] = {}

    def checked(self, file: str, suite: str, entries: Sequence[ForgeResult]) -> Iterator[ForgeResult]:
        """A suite's entries, failed where a value differs from the stored one.

        Where tests share a label, only the last one's value counts. The first run of a suite has all its
        tests, and so settles which that is.
        """
        for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
            # A group is named after the suite by default, which here may run under another name.
            groups = (
                (suite if group == entry.suite else group, label) for group, label in entry.gas_snapshots
            )
            differences = [
                f"[{key[1]}] {stored} → {value}"
                for key, value in zip(groups, entry.gas_snapshots.values(), strict=True)
                if self._last_writer.setdefault((file, suite, key), entry.name) == entry.name
                and (stored := self._stored(key[0]).get(key[1], value)) != value
            ]
            if differences and entry.outcome is Outcome.PASSED:
                entry = replace(
                    entry, outcome=Outcome.FAILED, reason=f"Snapshots differ: {', '.join(differences)}"
                )
            yield entry


def _read(file: Path) -> dict[str, str]:
    try:
        return dict(json.loads(file.read_bytes())) if file.is_file() else {}
    except (ValueError, TypeError) as error:
        raise UnderstudyError(
            f"the gas snapshot {file.name} cannot be read: {error}", "Run `forge test` to see the same error."
        ) from error
