"""A literal that pins a contract's init-code hash follows the mutant."""

import json
import subprocess

import pytest

from core.solidity import install
from core.solidity.keccak import keccak256
from tests.e2e.mutants.support import CONFIG, SOLC, mutate, write

POOL = """
    contract Pool {
        function fee(uint x) external pure returns (uint) { return x / 10; }
        function spare(uint x) external pure returns (uint) { return x ** 2; }
    }"""
HUB = """import "./Pool.sol";
    contract Hub {
        constructor() { new Pool{salt: 0}(); }
        function pool() external view returns (Pool) {
            return Pool(address(uint160(uint(keccak256(abi.encodePacked(hex"ff", this, uint(0), PIN))))));
        }
    }"""
SUITE = """import "../src/Hub.sol";
    contract Suite { function test_fee() public { require(new Hub().pool().fee(10) <= 1); } }"""
CHOICE = "src/Pool.sol", "--mutations", "binary-op"


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("pool"), {"foundry.toml": CONFIG, "src/Pool.sol": POOL})
    subprocess.run(["forge", "build", "--use", install.obtain(SOLC).path], cwd=folder, check=True)
    code = json.loads((folder / "out/Pool.sol/Pool.json").read_text())["bytecode"]["object"]
    return keccak256(bytes.fromhex(code[2:]))


def pinned(folder, literal):
    files = {"src/Pool.sol": POOL, "src/Hub.sol": HUB.replace("PIN", literal), "test/Hub.t.sol": SUITE}
    return write(folder, {"foundry.toml": CONFIG, **files})


def test_it_follows_on_the_switched_build_and_on_a_rebuild(tmp_path, digits):
    outcome = mutate(pinned(tmp_path, f'hex"{digits.upper()}"'), *CHOICE, "--verify", 2)
    assert "src/Hub.sol:7 pins the init-code hash of Pool" in outcome.err
    assert "all 2 verdicts equal" in outcome.out
    assert not outcome.rebuilt
    fee = {text: status for text, status in outcome.statuses.items() if text.endswith("10")}
    assert {text for text, status in fee.items() if status == "Survived"} == {"x - 10", "x % 10"}
    assert {status for text, status in outcome.statuses.items() if text not in fee} == {"NoCoverage"}


def test_where_it_cannot_the_mutants_are_not_scored(tmp_path, digits):
    outcome = mutate(pinned(tmp_path, f"uint({int(digits, 16)})"), *CHOICE)
    assert set(outcome.statuses.values()) == {"Ignored"}
    assert f"A literal in Hub pins the init-code hash of Pool, 0x{digits[:8]}" in outcome.err
