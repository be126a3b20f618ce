"""A Node process with Hardhat loaded, in one copy of the project."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.campaign.protocol import Problem
from core.campaign.workspace import Mirror
from core.mutation import switch
from core.support.redaction import Redactor
from core.support.service import Service

_SCRIPT = Path(__file__).with_name("node") / "main.cjs"

Answer = Mapping[str, Any]


class DriverError(Exception):
    def __init__(self, problem: Problem, log: str) -> None:
        super().__init__(log)
        self.problem = problem


class Driver:
    def __init__(self, mirror: Mirror, root: Path, options: Mapping[str, Any], redact: Redactor) -> None:
        """`redact` is given each secret that the run fetches from a keystore."""
        self._mirror = mirror
        self._redact = redact
        shared = {"marker": switch.MARKER, "probeBase": str(switch.PROBE_BASE), "top": str(mirror.top)}
        env = os.environ | {
            "PWD": str(mirror.at(root)),
            "NO_COLOR": "1",
            "HARDHAT_DISABLE_TELEMETRY": "true",
            "HARDHAT_DISABLE_TELEMETRY_PROMPT": "true",
        }
        self._service = Service(["node", _SCRIPT, json.dumps({**options, **shared})], mirror.at(root), env)

    def ask(self, action: str, timeout: float | None = None, **details: object) -> Answer:
        reply = self._service.ask(json.dumps({"action": action, **details}), timeout)
        answer = json.loads(reply.line) if reply.line else {"error": "Node ended without an answer"}
        self._redact.add(answer.pop("secrets", ()))
        if reply.timed_out:
            raise DriverError(Problem.TIMEOUT if action == "test" else Problem.TOOLING, f"{action} timed out")
        if "error" in answer:
            log = f"{self._service.output()}\n{answer['error']}".strip()
            problem = Problem.COMPILER if answer.get("isRejected") else Problem.TOOLING
            raise DriverError(problem, self._mirror.as_real(log))
        return {**answer, "wasPaused": reply.was_paused}

    def close(self) -> None:
        self._service.close()
