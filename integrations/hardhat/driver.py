"""A Node process with Hardhat loaded, in one copy of the project."""

import json
import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.trial import Problem
from core.mutation.schemata import switch
from core.mutation.schemata.notes import Notes, read_notes
from core.support.redaction import Redactor
from core.support.service import Service

_SCRIPT = Path(__file__).with_name("node") / "main.cjs"
_log = logging.getLogger(__name__)

Answer = Mapping[str, Any]


def notes_in(answer: Answer) -> Notes:
    return read_notes({int(note): count for note, count in answer["notes"].items()})


class DriverError(Exception):
    def __init__(self, problem: Problem, log: str) -> None:
        super().__init__(log)
        self.problem = problem


class Driver:
    def __init__(self, sandbox: Sandbox, root: Path, options: Mapping[str, Any], redact: Redactor) -> None:
        """`redact` is given each secret that the run fetches from a keystore."""
        self._sandbox = sandbox
        self._redact = redact
        shared = {"marker": switch.MARKER, "probeBase": str(switch.PROBE_BASE), "top": str(sandbox.top)}
        env = os.environ | {
            "PWD": str(sandbox.at(root)),
            "NO_COLOR": "1",
            "HARDHAT_DISABLE_TELEMETRY": "true",
            "HARDHAT_DISABLE_TELEMETRY_PROMPT": "true",
        }
        self._service = Service(["node", _SCRIPT, json.dumps({**options, **shared})], sandbox.at(root), env)

    def ask(self, action: str, timeout: float | None = None, **details: object) -> Answer:
        started = time.monotonic()
        reply = self._service.ask(json.dumps({"action": action, **details}), timeout)
        # Not the counterexample: a fuzzer can pick a secret out of the contract's storage.
        shown = {name: value for name, value in details.items() if value and name != "counterexample"}
        _log.debug(
            "%.3f s, in %s: Hardhat's %s %s", time.monotonic() - started, self._sandbox.top, action, shown
        )
        answer = json.loads(reply.line) if reply.line else {"error": "Node ended without an answer"}
        self._redact.add(answer.pop("secrets", ()))
        if reply.timed_out:
            raise DriverError(Problem.TIMEOUT if action == "test" else Problem.TOOLING, f"{action} timed out")
        if "error" in answer:
            log = f"{self._service.output()}\n{answer['error']}".strip()
            problem = Problem.COMPILER if answer.get("isRejected") else Problem.TOOLING
            raise DriverError(problem, self._sandbox.as_real(log))
        return {**answer, "wasPaused": reply.was_paused}

    def close(self) -> None:
        self._service.close()
