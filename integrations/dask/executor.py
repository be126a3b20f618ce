"""Does a campaign's work on a Dask cluster, whose workers share no files with us."""

import logging
import time
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from core.campaign.executor import DryRun, Task, Work
from core.campaign.trial import TestId
from core.campaign.verdict import Results
from core.support.errors import UnderstudyError
from core.support.redaction import Redactor
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject
from integrations.dask import worker
from integrations.dask.shipment import pack

_MUTANTS_PER_PART = 32
_PARTS_PER_WORKER = 4
_CONNECT_SECONDS = 20


class DaskExecutor:
    """Each Dask worker runs a local executor. This hands them parts of the work."""

    def __init__(
        self, tool: str, root: Path, project: OpenProject, settings: Settings, redact: Redactor
    ) -> None:
        self._pack = partial(pack, tool, root, project, settings, redact)
        self._address = settings.scheduler
        self._key = uuid.uuid4().hex
        self._resources = ExitStack()
        self._client: Any = None
        self._shipment: Any = None  # a future
        self._preparing: Sequence[Any] = ()  # futures; Dask drops a task that nobody holds
        self.flaky: frozenset[TestId] = frozenset()

    def start(self, results: Results) -> None:
        """Workers are sent the project and the mutants together, so there is nothing to begin with."""

    def prepare(self, results: Results) -> DryRun:
        shipment = worker.encoded(self._pack(results))
        self._client = client = self._connect()
        with _cluster_errors():
            # As a task's result, it is made again if the workers that hold it are lost.
            self._shipment = client.submit(worker.decoded, shipment, key=f"understudy-{self._key}")
            # Every worker starts building now, and the first to finish gives the answer.
            self._preparing = [
                self._submit(None, workers=address, allow_other_workers=bool(address))
                for address in list(client.nthreads()) or [None]
            ]
            dry_run: DryRun = next(self._replies(self._preparing))
        return dry_run

    def run[Answer](self, task: Task[Answer], work: Work[Answer]) -> None:
        by_id = {mutant.id: mutant for mutant in work.mutants}
        verdicts = [(mutant.id, verdict) for mutant, verdict in work.mutants.items()]
        with _cluster_errors():
            parts = _PARTS_PER_WORKER * max(1, len(self._client.nthreads()))
            size = min(_MUTANTS_PER_PART, 1 + len(verdicts) // parts)
            futures = [
                self._submit(worker.Part(task, dict(verdicts[at : at + size]), self.flaky), priority=-at)
                for at in range(0, len(verdicts), size)
            ]
            for answers in self._replies(futures):
                for mutant_id, answer in answers.items():
                    work.done(by_id[mutant_id], answer)
                if work.deadline and time.monotonic() > work.deadline:
                    self._client.cancel(futures)
                    return

    def close(self) -> None:
        self._resources.close()

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise UnderstudyError(
                "--scheduler needs Dask", "Install Understudy with its `cluster` extra."
            ) from error
        try:
            client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UnderstudyError(f"cannot reach the scheduler: {error}", "Check --scheduler.") from error
        self._resources.enter_context(client)
        self._resources.callback(client.run, worker.finish, self._key, on_error="ignore")
        return client

    def _submit(self, part: worker.Part | None, **options: object) -> Any:
        # Encoded, so that Dask's scheduler needs none of our classes.
        request = worker.encoded(part)
        return self._client.submit(worker.answer, self._key, self._shipment, request, pure=False, **options)

    def _replies(self, futures: Sequence[Any]) -> Iterator[Any]:
        from distributed import as_completed

        for future in as_completed(futures, loop=self._client.loop):
            reply: worker.Reply = future.result()
            self.flaky |= reply.flaky
            for level, message in reply.log:
                logging.getLogger(__name__).log(level, "%s", message)
            yield reply.value


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    except UnderstudyError:
        raise
    except Exception as error:  # Dask raises whatever a worker did, and errors of its own
        raise UnderstudyError(
            f"the cluster failed: {error!r}",
            "Each worker needs this Understudy and the test tool. Run again to resume.",
        ) from error
