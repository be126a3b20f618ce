"""A Dask worker's side of a campaign. It builds once, in a process of its own that ends with the worker."""

import base64
import os
import pickle
import socket
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from core.campaign.executor import LocalExecutor, Task, Work, local_executor
from core.campaign.sandbox.sandbox import scratch_folder
from core.campaign.timing import Timing
from core.campaign.trial import TestId
from core.campaign.verdict import Recheck, Verdict
from core.mutation.mutant import Mutant
from core.support.errors import UnderstudyError
from core.support.redaction import Redactor
from core.support.service import Service
from integrations.campaign.debug_log import DebugLog
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject, load_tool
from integrations.cli import console
from integrations.dask.shipment import Shipment

_services: dict[str, Service] = {}  # by campaign
_finished: set[str] = set()
_one_at_a_time = threading.Lock()  # the local executor has workers of its own


@dataclass(frozen=True)
class Part:
    """Some of the work for one task."""

    task: Task[Any]
    verdicts: Mapping[str, Verdict]  # by mutant id
    flaky: frozenset[TestId]


@dataclass(frozen=True)
class Reply:
    value: Any  # the answers by mutant id; or the dry run, if there was no part
    flaky: frozenset[TestId]
    log: Sequence[tuple[int, str]]  # what the worker has logged since its last reply, with each level


def answer(key: str, shipment: Shipment, part: str) -> Reply:
    """The function that Dask runs. `part` is an encoded Part, or None."""
    from distributed import get_worker

    with _one_at_a_time:
        if key in _finished:
            raise UnderstudyError("the campaign has ended")
        if is_new := key not in _services:
            # -P keeps the modules in the working folder from hiding ours.
            command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"]
            _services[key] = Service(command, Path.cwd(), os.environ | dict(shipment.variables))
        service = _services[key]
        request = shipment if is_new else None, get_worker().state.nthreads, decoded(part)
        line = service.ask(encoded(request), None).line
        reply = decoded(line) if line else UnderstudyError(f"a worker failed:\n{service.output()}")
        if not isinstance(reply, Reply):
            _services.pop(key, service).close()
            raise reply
        return reply


def finish(key: str) -> None:
    _finished.add(key)
    if service := _services.pop(key, None):
        service.close(grace=1)


def serve() -> None:
    """The main function of the worker's own process."""
    with socket.socket(fileno=int(os.environ["UNDERSTUDY_CHANNEL"])) as channel, scratch_folder() as scratch:
        for reply in _replies(map(decoded, channel.makefile()), scratch):
            channel.sendall(f"{encoded(reply)}\n".encode())


def _replies(requests: Iterator[Any], scratch: Path) -> Iterator[Reply | UnderstudyError]:
    log = DebugLog()
    shipment, jobs, part = next(requests)
    root = shipment.unpack(scratch / "shipped")
    redact = Redactor(root)  # the worker's environment has secrets that the client does not know
    try:
        settings = shipment.settings.model_copy(update={"jobs": jobs, "outdir": scratch / "out"})
        project = _open(shipment, root, settings, scratch / "work", redact)
        with local_executor(project.builder, project.options(settings), Timing(jobs), console) as executor:
            dry_run = executor.prepare(shipment.results)
            for asked in chain([part], (later for _, _, later in requests)):
                value = _do(asked, shipment, executor, redact) if asked else dry_run
                yield Reply(value, executor.flaky, log.take(redact))
    except UnderstudyError as error:
        error.args = (redact(str(error)),)
        yield error


def _open(shipment: Shipment, root: Path, settings: Settings, scratch: Path, redact: Redactor) -> OpenProject:
    paths = [root / path for path in {mutant.source.path for mutant in shipment.results.verdicts}]
    scratch.mkdir()
    project = load_tool(shipment.tool).open_project(root, paths, settings, scratch, redact)
    here, there = project.versions[shipment.tool], shipment.versions[shipment.tool]
    if here != there:
        raise UnderstudyError(f"a worker has {shipment.tool} {here}, not {there}", "Install the same one.")
    project.targets()
    return project


def _do(part: Part, shipment: Shipment, executor: LocalExecutor, redact: Redactor) -> dict[str, Any]:
    by_id = {mutant.id: mutant for mutant in shipment.results.verdicts}
    answers: dict[str, Any] = {}

    def done(mutant: Mutant, found: Any) -> None:
        answers[mutant.id] = found.redacted(redact) if isinstance(found, Verdict | Recheck) else found

    executor.project.baseline.flaky.update(part.flaky)
    executor.run(part.task, Work({by_id[name]: verdict for name, verdict in part.verdicts.items()}, done))
    return answers


def encoded(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def decoded(line: str) -> Any:
    return pickle.loads(base64.b64decode(line))
