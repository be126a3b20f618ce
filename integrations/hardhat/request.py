"""What one run of the tests asks of the driver."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.campaign.trial import TestId
from integrations.hardhat.driver import Answer, Driver

Files = Mapping[str, Sequence[str]]  # JavaScript test files, by the runner that runs them


@dataclass(frozen=True)
class Request:
    """Solidity tests run first. JavaScript ones run only if those pass, and stop at the first failure."""

    files: Files = field(default_factory=dict)
    solidity: Sequence[TestId] = ()
    timeout: float | None = None
    counterexample: str = ""
    reseed: int = 0
    is_traced: bool = False
    is_probing: bool = False
    distort: str = ""  # report gas and code size as far too "high" or "low"
    stop_after: int = 0  # tests

    def send(self, driver: Driver, stale_positions: Sequence[int] = ()) -> Answer:
        started = time.monotonic()
        answer = driver.ask(
            "test",
            self.timeout,
            files=self.files,
            tests=self.solidity,
            counterexample=self.counterexample,
            reseed=self.reseed,
            isTraced=self.is_traced,
            isProbing=self.is_probing,
            distort=self.distort,
            stopAfter=self.stop_after,
            earlierPositions=[f"{position:064x}" for position in stale_positions],
        )
        return {**answer, "seconds": time.monotonic() - started}


def is_spoilt_by_pause(answer: Answer) -> bool:
    """A test's timers run on while we are frozen, as in a laptop's sleep, so its failure proves nothing."""
    return bool(answer["wasPaused"] and answer["failure"])
