"""Runs a campaign's mutants on a Dask cluster, whose workers share no files with us."""

import io
import os
import re
import tarfile
import time
import uuid
import warnings
from pathlib import Path

from core.campaign.campaign import spread_out
from core.campaign.store import Store
from core.campaign.verdict import Findings
from core.campaign.workspace import Mirror
from core.support.errors import UnderstudyError
from core.support.redaction import SECRET_NAME, Redactor, dotenv
from integrations.campaign import remote
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject
from integrations.cli import console

_MUTANTS_PER_TASK = 32
_TASKS_PER_WORKER = 4
_CONNECT_SECONDS = 20
_PRIVATE_FILE = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key)|\.secrets?.*|\.npmrc|\.yarnrc.*|keystores?|\.?mnemonic.*"
)
_CONFIG_FILE = re.compile(r".*\.toml|hardhat\.config\..*")


class Cluster:
    def __init__(self, tool: str, root: Path, settings: Settings, redact: Redactor) -> None:
        self._tool = tool
        self._root = root
        self._settings = settings
        self._redact = redact

    def judge(self, project: OpenProject, findings: Findings, store: Store, deadline: float | None) -> None:
        try:
            from distributed import Client, as_completed
        except ImportError as error:
            raise UnderstudyError(
                "--scheduler needs Dask", "Install Understudy with its `cluster` extra."
            ) from error
        total = len(findings.pending)
        if not total:
            return
        job = self._job(project, findings)
        try:
            client = Client(self._settings.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UnderstudyError(f"cannot reach the scheduler: {error}", "Check --scheduler.") from error
        with client, console.progress("Testing mutants", total) as show, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As a task's result, it is made again if the workers that hold it are lost.
            shipped = client.submit(remote.decoded, remote.encoded(job), key=f"understudy-{job.key}")
            by_id = {mutant.id: mutant for mutant in job.mutants}
            try:
                while due := [mutant.id for mutant in spread_out(findings.pending)]:
                    size = min(
                        _MUTANTS_PER_TASK,
                        1 + len(due) // (_TASKS_PER_WORKER * max(1, len(client.nthreads()))),
                    )
                    flaky, chunks = (
                        set(findings.flaky),
                        (due[at : at + size] for at in range(0, len(due), size)),
                    )
                    tasks = [
                        client.submit(remote.judge, shipped, chunk, flaky, pure=False, priority=-order)
                        for order, chunk in enumerate(chunks)
                    ]
                    for task in as_completed(tasks, loop=client.loop):
                        answer: remote.Answer = task.result()
                        findings.tests = answer.tests
                        findings.flaky |= answer.flaky
                        for name, (verdict, evidence) in answer.verdicts.items():
                            findings.verdicts[by_id[name]] = verdict = verdict.redacted(self._redact)
                            store.remember(by_id[name], verdict, evidence)
                        store.remember_suite(findings)
                        show(total - len(findings.pending))
                        if deadline and time.monotonic() > deadline:
                            return
                    findings.retract_flaky_kills()
            except UnderstudyError:
                raise
            except Exception as error:  # Dask raises whatever a worker did, and errors of its own
                raise UnderstudyError(
                    f"the cluster failed: {error!r}",
                    "Each worker needs this Understudy and the test tool. Run again to resume.",
                ) from error
            finally:
                client.run(remote.finish, job.key, on_error="ignore")

    def _job(self, project: OpenProject, findings: Findings) -> remote.Job:
        variables = dotenv(self._root / ".env") | os.environ
        # Settings travel, such as the profile. A secret or a path to a compiler does not.
        shipped = {
            name: value
            for name, value in variables.items()
            if name.startswith("FOUNDRY_") and not SECRET_NAME.search(name) and "/" not in value
        }
        if any(self._redact(word) != word for word in self._settings.test_args):
            raise UnderstudyError(
                "the arguments after `--` hold a URL or a secret, and those are not sent to workers",
                "Set it in each worker's environment.",
            )
        archive = self._archive(project.snapshot)
        return remote.Job(
            uuid.uuid4().hex,
            self._tool,
            self._root,
            self._settings,
            shipped,
            project.versions,
            archive,
            findings.pending,
        )

    def _archive(self, snapshot: Mirror) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
            pending = [snapshot.top]
            while pending:
                path = pending.pop()
                name = str(path.relative_to(snapshot.top))
                if _PRIVATE_FILE.fullmatch(path.name):
                    continue
                if path.is_symlink() and path.readlink().is_absolute():  # borrowed from the user's tree
                    real = Path("/", name)
                    archive.add(
                        real.resolve() if real.is_symlink() and real.readlink().is_absolute() else real, name
                    )
                elif _CONFIG_FILE.fullmatch(path.name) and path.is_file() and not path.is_symlink():
                    data = self._redact.config(path.read_text(errors="replace")).encode()
                    entry = archive.gettarinfo(path, name)
                    entry.size, entry.type = len(data), tarfile.REGTYPE
                    archive.addfile(entry, io.BytesIO(data))
                else:
                    archive.add(path, name, recursive=False)
                    pending += path.iterdir() if path.is_dir() and not path.is_symlink() else ()
        return buffer.getvalue()
