"""Where a campaign's time goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from core.campaign.programs import Switched
from core.campaign.scheduler import Procedure
from core.campaign.verdict import UNDETECTED, Status, Verdict


class Timing:
    """Adds up seconds under the names that `mutation.json` shows."""

    def __init__(self, jobs: int) -> None:
        self.seconds: dict[str, float] = {}
        self._jobs = jobs

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.add(name, time.monotonic() - started)

    def judging(self, procedure: Procedure[Verdict]) -> Procedure[Verdict]:
        """Splits the testing of mutants into kills, survivors and rebuilds."""
        switched = 0.0
        try:
            trial = next(procedure)
            while True:
                run = yield trial
                if isinstance(trial.program, Switched):
                    switched += run.seconds / self._jobs
                else:
                    self.add("rebuilds", run.seconds / self._jobs)
                trial = procedure.send(run)
        except StopIteration as end:
            verdict: Verdict = end.value
        self.add("survivors" if verdict.status in (*UNDETECTED, Status.PENDING) else "kills", switched)
        return verdict

    def add(self, name: str, seconds: float) -> None:
        self.seconds[name] = self.seconds.get(name, 0) + seconds
