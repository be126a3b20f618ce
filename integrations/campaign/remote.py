"""A Dask worker's side of a campaign. It builds once, in a process of its own that ends with the worker."""

import base64
import io
import os
import pickle
import socket
import sys
import tarfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.campaign.campaign import Campaign, Options
from core.campaign.protocol import TestId
from core.campaign.store import Evidence, Store
from core.campaign.verdict import Status, Verdict
from core.campaign.workspace import Mirror, scratch_folder
from core.mutation.mutant import Mutant
from core.support.errors import UnderstudyError
from core.support.redaction import Redactor
from core.support.service import Service
from integrations.campaign.settings import Settings
from integrations.campaign.tool import load_tool
from integrations.cli import console

_services: dict[str, Service] = {}
_one_at_a_time = threading.Lock()  # the campaign has workers of its own


@dataclass(frozen=True)
class Job:
    key: str
    tool: str
    root: Path
    settings: Settings
    variables: Mapping[str, str]
    versions: Mapping[str, str]
    archive: bytes
    mutants: Sequence[Mutant]


@dataclass(frozen=True)
class Answer:
    verdicts: dict[str, tuple[Verdict, Evidence]]
    tests: list[TestId]
    flaky: set[TestId]


def judge(job: Job, ids: Sequence[str], flaky: set[TestId]) -> Answer:
    from distributed import get_worker

    with _one_at_a_time:
        is_new = job.key not in _services
        if is_new:
            command = [sys.executable, "-c", f"import {__name__}; {__name__}.serve()"]
            _services[job.key] = Service(command, Path.cwd(), os.environ | dict(job.variables))
        service = _services[job.key]
        reply = service.ask(encoded((job if is_new else None, get_worker().state.nthreads, ids, flaky)), None)
        answer = (
            decoded(reply.line) if reply.line else UnderstudyError(f"a worker failed:\n{service.output()}")
        )
        if not isinstance(answer, Answer):
            _services.pop(job.key).close()
            raise answer
        return answer


def finish(key: str) -> None:
    if service := _services.pop(key, None):
        service.close(grace=1)


def serve() -> None:
    with socket.socket(fileno=int(os.environ["UNDERSTUDY_CHANNEL"])) as channel, scratch_folder() as scratch:
        requests = map(decoded, channel.makefile())
        job, jobs, ids, flaky = next(requests)
        try:
            with closing(Store(scratch / "results.sqlite", lambda: None, "", "", fresh=True)) as store:
                campaign = _prepared(job, jobs, store, scratch)
                findings, by_id = campaign.findings, {mutant.id: mutant for mutant in job.mutants}
                while ids:
                    findings.flaky |= flaky
                    mutants = [by_id[name] for name in ids]
                    campaign.judge(mutants)
                    verdicts = {m.id: (findings.verdicts[m], campaign.evidence(m)) for m in mutants}
                    channel.sendall(f"{encoded(Answer(verdicts, findings.tests, findings.flaky))}\n".encode())
                    _, _, ids, flaky = next(requests, (None, 0, (), None))
        except UnderstudyError as error:
            channel.sendall(f"{encoded(error)}\n".encode())


def _prepared(job: Job, jobs: int, store: Store, scratch: Path) -> Campaign:
    shipped = Mirror(scratch / "shipped")
    with tarfile.open(fileobj=io.BytesIO(job.archive)) as archive:
        # Our own client made the archive, so it is not filtered. Python 3.11.2 has no `filter` argument.
        archive.extraction_filter = lambda member, _: member
        archive.extractall(shipped.top)
    root, settings = shipped.at(job.root), job.settings.model_copy(update={"jobs": jobs})
    paths = [root / path for path in {mutant.source.path for mutant in job.mutants}]
    (scratch / "work").mkdir()
    redact = Redactor(root)
    project = load_tool(job.tool).open_project(root, paths, settings, scratch / "work", redact)
    if (theirs := project.versions[job.tool]) != job.versions[job.tool]:
        raise UnderstudyError(
            f"a worker has {job.tool} {theirs}, not {job.versions[job.tool]}", "Install the same one."
        )
    options = Options(project.strategy(settings), jobs, settings.timeout, settings.matrix, redact=redact)
    campaign = Campaign(project.runner, store, options, console)
    campaign.prepare(lambda: dict.fromkeys(job.mutants, Verdict(Status.PENDING)))
    return campaign


def encoded(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def decoded(line: str) -> Any:
    return pickle.loads(base64.b64decode(line))
