"""Reads the output of `forge test --json`, from forge 1.3 to 1.8."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import IO, Any, NamedTuple

from core.campaign.trial import Outcome, TestKind
from core.mutation.schemata.notes import Notes, read_notes
from core.mutation.schemata.switch import PROBE_BASE
from core.support.errors import UnderstudyError
from integrations.solidity_tests.footprints import INVARIANT_PREFIXES

_SECONDS_IN = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}
_OUTCOMES = {"Success": Outcome.PASSED, "Failure": Outcome.FAILED, "Skipped": Outcome.SKIPPED}
_GAS_OF_KIND = {"Unit": "gas", "Fuzz": "mean_gas", "Table": "mean_gas", "Invariant": ""}
_PROBE_LOG = re.compile(rf"{PROBE_BASE // 10**13}\d{{13}}")
# Traces have every call's data, and so the code of each contract that is created. That is most of them.
_CALL_DATA = re.compile(rb'("(?:data|output)":"0x)[0-9a-f]+')
_CHUNK_BYTES, _MAX_BYTES = 2**22, 2**26
_reading = threading.Lock()  # so that the memory needed does not grow with the number of jobs
# The ways in which a call takes all its gas. Deleting an event can undo a write in a static call.
BURNS_ALL_GAS = re.compile(r"OutOfGas|OOG|out of gas|StateChangeDuringStaticCall")


@dataclass(frozen=True)
class ForgeResult:
    """What forge reported for one test."""

    unit: str
    suite: str
    name: str
    outcome: Outcome
    reason: str
    seconds: float
    gas: int
    notes: Notes
    fuzzed_functions: frozenset[str]  # those that an invariant test called
    gas_snapshots: Mapping[tuple[str, str], str]  # by group and name
    # These two come from traces, if the run had any.
    ran_out_of_gas: bool
    failed_to_deploy: bool
    is_set_up: bool  # forge gives one entry in place of all of a suite's tests when its set-up fails or skips

    @property
    def kind(self) -> TestKind:
        if self.name.startswith(INVARIANT_PREFIXES):
            return TestKind.INVARIANT
        return (
            TestKind.FUZZ if self.name.startswith("test") and not self.name.endswith("()") else TestKind.UNIT
        )

    @property
    def is_unit_test(self) -> bool:
        return self.kind is TestKind.UNIT and self.name.endswith("()")


class Printed(NamedTuple):
    """What a run of `forge test --json` printed."""

    entries: list[ForgeResult] | None  # None if forge did not get as far as reporting, or it is too long
    text: str = ""  # the rest; older versions log above the results
    is_too_long: bool = False


def read_printed(file: IO[bytes]) -> Printed:
    with _reading:
        kept, rest = bytearray(), b""
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            # No call's data has a comma, so this cuts none in two.
            whole, comma, rest = (rest + chunk).rpartition(b",")
            kept += _CALL_DATA.sub(rb"\1", whole) + comma
            if len(kept) + len(rest) > _MAX_BYTES:
                return Printed(None, is_too_long=True)
        kept += rest.rstrip()
        text = kept.decode(errors="replace")
        kept.clear()
        entries = parse_entries(text)
        return Printed(entries, text if entries is None else text[: text.rfind("\n") + 1])


def last_json(stdout: str, **options: Any) -> Any:
    """None if forge did not get as far as reporting."""
    try:
        return json.loads(stdout.rstrip().rpartition("\n")[2], **options)
    except json.JSONDecodeError:
        return None


def parse_entries(stdout: str) -> list[ForgeResult] | None:
    """None if forge did not get as far as reporting."""
    try:
        suites = last_json(stdout, object_hook=_without_bulk)
        return None if suites is None else [e for key, suite in suites.items() for e in _entries(key, suite)]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise not_understood(f"its results have an unknown form ({error!r})") from error


def not_understood(problem: str) -> UnderstudyError:
    return UnderstudyError(
        f"cannot tell the outcome of the tests from this forge: {problem}",
        "Use a forge from 1.3 to 1.8, and please report this with `forge --version`.",
    )


def _without_bulk(fields: dict[str, Any]) -> Any:
    """Shrink traces and logs as they are parsed; they are nearly all of the output."""
    if "topics" in fields:
        return None
    if "trace" in fields and "children" in fields:
        return fields["trace"]["kind"], fields["trace"]["success"], fields["trace"]["status"]
    if "arena" in fields:
        return set(fields["arena"])
    if "decoded_logs" in fields:
        logs = Counter(fields["decoded_logs"]).items()
        fields["decoded_logs"] = read_notes(
            {int(log) - PROBE_BASE: n for log, n in logs if _PROBE_LOG.fullmatch(log)}
        )
    return fields


def _entries(key: str, suite: dict[str, Any]) -> Iterator[ForgeResult]:
    unit, _, name = key.rpartition(":")
    tests = suite["test_results"]
    own_seconds = {test: _seconds(result["duration"]) for test, result in tests.items()}
    set_up_seconds = max(0, _seconds(suite["duration"]) - sum(own_seconds.values()))
    for test, result in tests.items():
        ((kind, figures),) = result["kind"].items()
        calls = {call for _, arena in result["traces"] for call in arena}
        failures = [*result.get("invariant_failures", ()), *result.get("invariant_handler_failures", ())]
        entry = ForgeResult(
            unit=unit,
            suite=name,
            name=test,
            outcome=_OUTCOMES[result["status"]],
            reason=result["reason"] or next((failure["reason"] for failure in failures), None) or "",
            seconds=own_seconds[test] + set_up_seconds / len(tests),
            gas=figures.get(_GAS_OF_KIND[kind], 0),
            notes=result["decoded_logs"],
            fuzzed_functions=frozenset(
                re.findall(r"([\w$]+)(?:\(|$)", "\n".join(figures.get("metrics", ())), re.MULTILINE)
            ),
            gas_snapshots={
                (group, label): value
                for group, values in result["gas_snapshots"].items()
                for label, value in values.items()
            },
            ran_out_of_gas=any(BURNS_ALL_GAS.search(str(status)) for _, _, status in calls),
            failed_to_deploy=any(how.startswith("CREATE") and not succeeded for how, succeeded, _ in calls),
            is_set_up=test in ("setUp()", "constructor()", "afterInvariant()"),
        )
        yield from _each_invariant(entry, result.get("invariant_predicate_results") or ())


def _each_invariant(campaign: ForgeResult, predicates: Any) -> Iterator[ForgeResult]:
    """forge 1.8 checks all of a suite's invariants in one campaign, which has the first one's name."""
    outcomes = [_OUTCOMES[predicate["status"]] for predicate in predicates]
    # A failed assertion in a handler fails the campaign, but no invariant in particular.
    fails_all = campaign.outcome is Outcome.FAILED and Outcome.FAILED not in outcomes
    for predicate, outcome in zip(predicates, outcomes, strict=True):
        yield replace(
            campaign,
            name=f"{predicate['name']}()",
            outcome=Outcome.FAILED if fails_all and outcome is Outcome.PASSED else outcome,
            reason=predicate.get("reason") or campaign.reason,
            seconds=campaign.seconds / len(predicates),
        )
    if not predicates:
        yield campaign


def _seconds(duration: str) -> float:
    return sum(int(count) * _SECONDS_IN.get(unit, 0) for count, unit in re.findall(r"(\d+)(\S+)", duration))
