"""What stored verdicts rest on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.campaign.trial import TestId
from core.support.hashing import digest


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the verdicts of one file's mutants rest on."""

    # For each test that can load the file, a hash of all that its outcome depends on; none if it depends
    # on the outside world.
    fingerprints: Mapping[TestId, str | None]
    read_surroundings: frozenset[TestId] = frozenset()

    @cached_property
    def text(self) -> str:
        return json.dumps({str(test): found for test, found in self.fingerprints.items()})

    @cached_property
    def id(self) -> str:
        return digest(self.text)


@lru_cache(maxsize=1024)  # a file's mutants share one value, which is then hashed only once
def without_flaky(evidence: Evidence, flaky: frozenset[TestId]) -> Evidence:
    """A flaky test kills nothing, so no verdict rests on it."""
    fingerprints = {test: found for test, found in evidence.fingerprints.items() if test not in flaky}
    return Evidence(fingerprints, evidence.read_surroundings - flaky)
