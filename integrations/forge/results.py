"""Reads the output of `forge test --json`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from core.campaign.protocol import Inputs, Outcome
from core.mutation.switch import PROBE_BASE

_SECONDS_IN = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}
_OUTCOMES = {"Success": Outcome.PASSED, "Failure": Outcome.FAILED, "Skipped": Outcome.SKIPPED}
_INPUTS = {"Fuzz": Inputs.RANDOM, "Invariant": Inputs.RANDOM_CALLS}
_PROBE_LOG = re.compile(rf"{PROBE_BASE // 10**9}\d{{9}}")
_RPC_FAILURE = re.compile(
    r"could not instantiate forked environment|error sending request|HTTP error \d{3}|database error"
    r"|failed to (?:get|fetch|retrieve) (?:account|storage|block|latest block|chain|fork|transaction)"
    r"|server returned an error response|Max retries exceeded",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    unit: str
    suite: str
    name: str
    outcome: Outcome
    inputs: Inputs
    reason: str
    seconds: float
    gas: int
    probes: frozenset[int]
    has_counterexample: bool
    fuzzed_functions: frozenset[str]  # those that an invariant test called

    @property
    def is_set_up(self) -> bool:
        """forge gives one entry in place of all of a suite's tests when its set-up fails or skips."""
        return self.name in ("setUp()", "constructor()")

    @property
    def is_rpc_failure(self) -> bool:
        return self.outcome is Outcome.FAILED and bool(_RPC_FAILURE.search(self.reason))


def parse_entries(stdout: str) -> list[Entry] | None:
    """None if forge did not get as far as reporting."""
    try:
        suites = json.loads(stdout.rstrip().rpartition("\n")[2], object_hook=_without_bulk)
    except json.JSONDecodeError:
        return None
    return [entry for key, suite in suites.items() for entry in _entries(key, suite)]


def _without_bulk(fields: dict[str, Any]) -> Any:
    """Drop traces and raw logs as they are parsed; they are nearly all of the output."""
    if "topics" in fields or "trace" in fields:
        return None
    if "decoded_logs" in fields:
        fields["decoded_logs"] = set(fields["decoded_logs"])
    return fields


def _entries(key: str, suite: dict[str, Any]) -> Iterator[Entry]:
    unit, _, name = key.rpartition(":")
    tests = suite["test_results"]
    own_seconds = {test: _seconds(result["duration"]) for test, result in tests.items()}
    set_up_seconds = max(0, _seconds(suite["duration"]) - sum(own_seconds.values()))
    for test, result in tests.items():
        ((kind, figures),) = result["kind"].items()
        yield Entry(
            unit=unit,
            suite=name,
            name=test,
            outcome=_OUTCOMES[result["status"]],
            inputs=_INPUTS.get(kind, Inputs.FIXED),
            reason=result["reason"] or "",
            seconds=own_seconds[test] + set_up_seconds / len(tests),
            gas=figures.get("gas") or figures.get("mean_gas") or 0,
            probes=frozenset(
                int(log) - PROBE_BASE for log in result["decoded_logs"] if _PROBE_LOG.fullmatch(log)
            ),
            has_counterexample=bool(result["counterexample"]),
            fuzzed_functions=frozenset(
                re.findall(r"([\w$]+)(?:\(|$)", "\n".join(figures.get("metrics", ())), re.MULTILINE)
            ),
        )


def _seconds(duration: str) -> float:
    return sum(int(count) * _SECONDS_IN.get(unit, 0) for count, unit in re.findall(r"(\d+)(\S+)", duration))
