"""forge's command line and its output, across its versions."""

import json
import shutil
from pathlib import Path

import pytest

from core.campaign.protocol import Outcome
from core.support.errors import UnderstudyError
from integrations.campaign.command import split_names
from integrations.forge.arguments import sort_arguments
from integrations.forge.flags import Option, _shapes, read_options
from integrations.forge.results import parse_entries
from tests.mutants.support import FORGES

EVERY_FORGE = [Path(shutil.which("forge")), FORGES / "oldest/bin/forge", FORGES / "newest/bin/forge"]


@pytest.mark.parametrize("forge", EVERY_FORGE, ids=["usual", "oldest", "newest"])
def test_flags_are_read_as_forge_reads_them(forge):
    words = (
        "--ffi test/A.t.sol -vvs -j2 --mt=a=b --gas-limit 9 --skip x y --compiler-version 0.8.1 --optimize"
    )
    assert list(read_options(forge, words.split())) == [
        Option("--ffi"),
        Option("--match-path", ("test/A.t.sol",)),
        *[Option("--verbosity")] * 2,
        Option("--suppress-successful-traces"),
        Option("--threads", ("2",)),
        Option("--match-test", ("a=b",)),
        Option("--block-gas-limit", ("9",)),
        Option("--skip", ("x", "y")),
        Option("--use", ("0.8.1",)),
        Option("--optimize"),
    ]


def test_each_flag_goes_to_the_commands_that_take_it():
    words = (
        "--via-ir --isolate --optimism -o build --summary --gas-report --nmp a --config-path app/foundry.toml"
    )
    arguments = sort_arguments(EVERY_FORGE[0], words.split())
    assert arguments.for_config == ["--via-ir", "--isolate", "--optimism", "--out=build"]
    assert (arguments.for_build, arguments.for_test) == (
        ["--via-ir"],
        ["--via-ir", "--isolate", "--optimism"],
    )
    assert (arguments.variables, arguments.root) == ({"FOUNDRY_NO_MATCH_PATH": '"a"'}, Path("app"))
    assert arguments.gas_report
    with pytest.raises(UnderstudyError, match="forge refuses --fuzz-runs: invalid value 'many'"):
        sort_arguments(EVERY_FORGE[0], ["--fuzz-runs", "many"])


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
