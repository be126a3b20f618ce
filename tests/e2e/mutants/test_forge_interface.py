"""forge's command line and its output, across its versions."""

import json
import shutil
from pathlib import Path

import pytest

from core.solidity import install
from core.support.errors import UnderstudyError
from integrations.forge.arguments import sort_arguments
from integrations.forge.flags import Option, read_options
from integrations.forge.switched_output import _slim_build_info
from tests.e2e.mutants.support import ADDER, FORGES, SOLC, project, run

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
    arguments = sort_arguments(EVERY_FORGE[0], tuple(words.split()))
    assert arguments.for_config == ["--via-ir", "--isolate", "--optimism", "--out=build"]
    assert (arguments.for_build, arguments.for_test) == (
        ["--via-ir"],
        ["--via-ir", "--isolate", "--optimism"],
    )
    assert (arguments.variables, arguments.root) == ({"FOUNDRY_NO_MATCH_PATH": '"a"'}, Path("app"))
    assert arguments.gas_report
    with pytest.raises(UnderstudyError, match="forge refuses --fuzz-runs: invalid value 'many'"):
        sort_arguments(EVERY_FORGE[0], ("--fuzz-runs", "many"))


def test_the_compilers_output_is_cut_from_the_build_info(tmp_path):
    """forge would read all of it again in every run."""
    folder = project(tmp_path, ADDER, "function test_nothing() public {}", "build_info = true")
    run(folder, ["forge", "build"], env={"FOUNDRY_SOLC": str(install.obtain(SOLC).path)})
    (file,) = folder.glob("out/build-info/*.json")
    assert "output" in json.loads(file.read_bytes())
    _slim_build_info(file)
    assert json.loads(file.read_bytes()).keys() == {"id", "source_id_to_path", "language"}
