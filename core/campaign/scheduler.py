"""Runs many small procedures over a few workers, putting their trials together where they can share.

A procedure is a generator that yields a Trial and is sent its Run. It reads as straight-line code,
and only one advances at a time, so procedures need no locks.
"""

import threading
import time
from collections import deque
from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import replace
from typing import NamedTuple

from core.campaign.programs import Switched
from core.campaign.tool import Runner, Worker
from core.campaign.trial import Problem, Run, Trial
from core.support.workers import threads

type Procedure[Value] = Generator[Trial, Run, Value]

_BATCH_TRIALS = 64


class _Waiting(NamedTuple):
    procedure: Procedure[None]
    trial: Trial
    key: Hashable | None


class Scheduler:
    """Owns one worker per job."""

    def __init__(self, runner: Runner, jobs: int) -> None:
        self.jobs = jobs
        self._runner = runner
        self._workers = [runner.new_worker() for _ in range(jobs)]
        self._changed = threading.Condition()
        self._unstarted: Iterator[Procedure[None]] = iter(())
        self._ready: deque[_Waiting] = deque()
        self._busy = 0
        self._deadline: float | None = None
        self._failed = False

    def gather[Value](
        self, procedures: Iterable[Procedure[Value]], deadline: float | None = None
    ) -> list[Value]:
        """After the deadline, on the monotonic clock, unfinished procedures are dropped."""
        self._deadline = deadline
        self._ready.clear()
        values: dict[int, Value] = {}

        def storing(index: int, procedure: Procedure[Value]) -> Procedure[None]:
            values[index] = yield from procedure

        self._unstarted = (storing(index, procedure) for index, procedure in enumerate(procedures))
        with threads(self.jobs) as pool:
            serving = [pool.submit(self._serve, worker) for worker in self._workers]
            for ended in wait(serving, return_when=FIRST_EXCEPTION).done:
                ended.result()
        return [values[index] for index in sorted(values)]

    def run(self, trials: Iterable[Trial]) -> list[Run]:
        return self.gather(map(_only, trials))

    def _serve(self, worker: Worker) -> None:
        try:
            batch = self._take()
            while batch:
                runs = _timed(worker, [waiting.trial for waiting in batch])
                with self._changed:
                    self._busy -= 1
                    for waiting, run in zip(batch, runs, strict=True):
                        self._advance(waiting.procedure, run)
                    self._changed.notify_all()
                    batch = self._take()  # before any other worker can
        except BaseException:
            with self._changed:
                self._failed = True
                self._changed.notify_all()
            raise

    def _take(self) -> list[_Waiting]:
        with self._changed:
            while not self._failed and not (self._deadline and time.monotonic() > self._deadline):
                # Start procedures late, so that each can use what the ones before it learned.
                while self._wants_more() and (procedure := next(self._unstarted, None)):
                    self._advance(procedure, None)
                if self._ready:
                    self._busy += 1
                    return self._batch()
                if not self._busy:
                    break
                self._changed.wait()
        return []

    def _wants_more(self) -> bool:
        return not self._ready or (self._ready[0].key is not None and len(self._ready) < 2 * _BATCH_TRIALS)

    def _batch(self) -> list[_Waiting]:
        batch = [self._ready.popleft()]
        alike = [
            waiting for waiting in self._ready if batch[0].key is not None and waiting.key == batch[0].key
        ]
        # Leave the other workers their share, but not one smaller than the cost of starting the tool.
        fair_share = sum(waiting.trial.expected_seconds for waiting in self._ready) / self.jobs
        seconds_left = min(self._runner.batch_seconds, max(fair_share, 0.3)) - batch[0].trial.expected_seconds
        for waiting in alike[: _BATCH_TRIALS - 1]:
            if waiting.trial.expected_seconds <= seconds_left:
                seconds_left -= waiting.trial.expected_seconds
                self._ready.remove(waiting)
                batch.append(waiting)
        return batch

    def _advance(self, procedure: Procedure[None], run: Run | None) -> None:
        try:
            trial = next(procedure) if run is None else procedure.send(run)
        except StopIteration:
            return
        # The worker that has built a mutant goes on with it, since another would have to build it again.
        # And survivors take longest, so finishing what was begun keeps a deadline from dropping mostly them.
        is_urgent = run and (self._deadline or not isinstance(trial.program, Switched))
        add = self._ready.appendleft if is_urgent else self._ready.append
        add(_Waiting(procedure, trial, self._runner.sharing_key(trial)))


def retrying(trial: Trial) -> Procedure[Run]:
    """Tries once more if the tool crashes."""
    run = yield trial
    if run.problem is Problem.TOOLING:
        run = yield trial
    return run


def _only(trial: Trial) -> Procedure[Run]:
    return (yield trial)


def _timed(worker: Worker, trials: Sequence[Trial]) -> list[Run]:
    started = time.monotonic()
    runs = _isolating_problems(worker, trials)
    inside = [sum(result.seconds for result in run.results.values()) for run in runs]
    overhead = (time.monotonic() - started - sum(inside)) / len(runs)
    return [replace(run, seconds=own + overhead) for run, own in zip(runs, inside, strict=True)]


def _isolating_problems(worker: Worker, trials: Sequence[Trial]) -> list[Run]:
    """One trial's crash or timeout must not be charged to those that shared its process."""
    runs = worker.run(trials)
    if len(trials) == 1 or not any(run.problem for run in runs):
        return runs
    half = len(trials) // 2
    return _isolating_problems(worker, trials[:half]) + _isolating_problems(worker, trials[half:])
