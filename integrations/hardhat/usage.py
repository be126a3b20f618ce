"""What a run uses besides the chain."""

import os
from dataclasses import astuple, dataclass
from operator import or_

from integrations.hardhat.driver import Answer


@dataclass(frozen=True)
class Usage:
    variables: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()  # by their names from the root
    reads_every_variable: bool = False
    reads_outside: bool = False  # something that is not in the snapshot
    runs_programs: bool = False
    uses_network: bool = False

    @classmethod
    def observed(cls, answer: Answer) -> Usage:
        used = answer["used"]
        return cls(
            frozenset(used["variables"]),
            frozenset(os.path.relpath(file, answer["root"]) for file in used["files"]),
            used["readsEveryVariable"],
            used["readsOutside"],
            used["runsPrograms"],
            used["usesNetwork"],
        )

    def __or__(self, other: Usage) -> Usage:
        return Usage(*map(or_, astuple(self), astuple(other), strict=True))

    @property
    def is_repeatable(self) -> bool:
        return not (self.reads_outside or self.runs_programs or self.uses_network)
