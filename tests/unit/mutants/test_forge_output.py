"""Reading what forge prints, in the forms that its versions have."""

import json
import tracemalloc

import pytest

from core.campaign.trial import Outcome
from core.support.errors import UnderstudyError
from integrations.campaign.command import split_names
from integrations.forge.flags import _shapes
from integrations.forge.results import parse_entries, read_printed


@pytest.mark.parametrize("aliases", ["[aliases: mt]", "[aliases: --mt]", "[alias: --mt]"])
def test_every_form_of_help(aliases):
    assert (
        _shapes(f"      --match-test <REGEX>\n          Only these\n\n          {aliases}")["--mt"].flag
        == "--match-test"
    )


def test_a_signature_is_one_name():
    assert split_names(["f(uint, (a,b)[]),g", "h  i"]) == ["f(uint, (a,b)[])", "g", "h", "i"]


def output(**fields):
    result = {
        "status": "Failure",
        "reason": None,
        "kind": {"Invariant": {"metrics": {"src/A.sol:A.poke": {}}}},
        "duration": "2s",
        "decoded_logs": [],
        "traces": [],
        "gas_snapshots": {},
    }
    return json.dumps(
        {"test/A.t.sol:A": {"duration": "2s", "test_results": {"invariant_a()": result | fields}}}
    )


@pytest.mark.parametrize(
    ("statuses", "failures", "expected"),
    [
        (["Success", "Failure"], {"invariant_failures": [{"reason": "b"}]}, [Outcome.PASSED, Outcome.FAILED]),
        (
            ["Skipped", "Success"],
            {"invariant_handler_failures": [{"reason": "b"}]},
            [Outcome.SKIPPED, Outcome.FAILED],
        ),
    ],
)
def test_invariants_that_forge_reports_as_one(statuses, failures, expected):
    predicates = [{"name": f"invariant_{n}", "status": s} for n, s in zip("ab", statuses, strict=True)]
    entries = parse_entries(output(invariant_predicate_results=predicates, **failures))
    assert [(entry.name, entry.outcome) for entry in entries] == list(
        zip(["invariant_a()", "invariant_b()"], expected, strict=True)
    )
    assert (entries[1].reason, entries[1].fuzzed_functions) == ("b", {"poke"})


@pytest.mark.parametrize(
    "text", [output(status="Incomplete"), output(kind={"Symbolic": {}}), "[1]", '{"a": 1}']
)
def test_output_that_is_not_understood_is_an_error(text):
    with pytest.raises(UnderstudyError, match="cannot tell the outcome"):
        parse_entries(text)


def test_the_data_of_traced_calls_takes_no_memory(tmp_path):
    call = {
        "trace": {"kind": "CREATE", "success": False, "status": "OutOfGas", "data": "CODE"},
        "children": [],
    }
    text = json.dumps(json.loads(output(traces=[["Setup", {"arena": [call] * 40}]])), separators=(",", ":"))
    (tmp_path / "out").write_text("a log\n" + text.replace("CODE", "0x" + "60" * 1_000_000) + "\n")
    tracemalloc.start()
    with (tmp_path / "out").open("rb") as file:
        (entry,), log, is_too_long = read_printed(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (entry.ran_out_of_gas, entry.failed_to_deploy, log, is_too_long) == (True, True, "a log\n", False)
    assert peak < 40_000_000
