"""Real Hardhat 2 and 3."""

import json
import os
import shutil

import pytest

from tests.e2e.mutants.support import ADDER, REPOSITORY, digest, mutate, write

EXAMPLES = REPOSITORY / "hardhat_example"
BINARY = "--mutations", "binary-op"
CONFIG = 'require("@nomicfoundation/hardhat-ethers"); module.exports = { solidity: "0.8.28", %s };'
PRELUDE = 'const assert = require("assert"); const { ethers } = require("hardhat");\n'
SILENT_TASK = '...void task("test").setAction(async () => 0)'
TWO_AND_TWO = (
    'it("adds", async () => assert.equal(await (await ethers.deployContract("Adder")).add(2, 2), 4n));'
)


def hardhat(folder, *words, **options):
    return mutate(folder, *words, tool="hardhat", **options)


def project(folder, tests, source=ADDER, config=""):
    files = {"package.json": "{}", "hardhat.config.js": CONFIG % config, "contracts/Code.sol": source}
    write(folder, files | {f"test/{name}.js": PRELUDE + text for name, text in tests.items()})
    (folder / "node_modules").symlink_to(EXAMPLES / "v2/node_modules")
    return folder


def survivors(outcome):
    return {text for text, status in outcome.statuses.items() if status != "Killed"}


@pytest.mark.parametrize(
    ("version", "count", "runners"),
    [("v2", 29, {"mocha"}), pytest.param("v3", 8, {"mocha", "nodejs", "EscrowTest"}, marks=pytest.mark.slow)],
)
def test_example(tmp_path, version, count, runners):
    generated = shutil.ignore_patterns("node_modules", "understudy-out", "artifacts", "cache", "typ*")
    folder = shutil.copytree(EXAMPLES / version, tmp_path / "my größe", ignore=generated)
    (folder / "node_modules").symlink_to(EXAMPLES / version / "node_modules")
    before = digest(folder)
    chosen = (
        []
        if version == "v2"
        else ["--mutations", "if-statement,delete-emit,remove-modifier,delete-expression"]
    )
    outcome = hardhat(folder, *chosen, "--verify", 4)
    assert "all 4 verdicts equal" in outcome.out
    assert "function refund() external {" in outcome.out
    assert {m["killedBy"][0].split(":")[1] for m in outcome.mutants if "killedBy" in m} == runners
    assert len(outcome.mutants) >= count
    # Only a constructor that always reverts needs the compiler's word on whether it builds.
    assert outcome.rebuilt <= {"block.timestamp ** period"}
    assert digest(folder) == before


def test_files_that_share_state_run_together(tmp_path):
    source = "contract Code { uint public sum; function add(uint a, uint b) public { sum = a + b; } }"
    tests = {
        "a": 'it("adds", async () => (global.code = await ethers.deployContract("Code")).add(2, 2));',
        "b": 'it("never reaches the mutant", async () => assert.equal(await code.sum(), 4n));',
    }
    outcome = hardhat(project(tmp_path, tests, source), *BINARY)
    assert survivors(outcome) == {"a * b", "a ** b"}
    assert outcome.mutants[0]["killedBy"] == ["(all files):mocha:never reaches the mutant"]


@pytest.mark.slow
def test_a_warm_process_is_not_trusted_with_what_it_kept(tmp_path):
    tests = {
        "caches": """it("keeps old bytecode", async () => {
            global.factory ??= await ethers.getContractFactory("Adder");
            assert.notEqual(await (await factory.deploy()).add(2, 3), 6n);
        });""",
        "once": """it("fails the second time", async () => {
            assert(!global.hasRun); global.hasRun = true;
            await (await ethers.deployContract("Adder")).add(3, 2);
        });""",
    }
    outcome = hardhat(project(tmp_path, tests), *BINARY, "--jobs", 1)
    assert survivors(outcome) == {"a / b", "a % b", "a ** b"}
    assert not outcome.report["config"]["flakyTests"]


@pytest.mark.slow
def test_size_and_gas_limits_change_no_verdict(tmp_path):
    spin = "function spin(uint n) public { for (uint i; i < n; i++) seen[i] = true; }"
    spin += "mapping(uint => bool) seen;"
    padding = "".join(
        f"function f{n}(uint a) public pure returns (uint) {{ return a * 3 + a / 5 - 7; }}" for n in range(22)
    )
    source = f"contract Code {{ {spin} {padding} function run() public {{ spin(20 + 20); }} }}"
    tests = {"a": 'it("runs", async () => (await ethers.deployContract("Code")).run());'}
    outcome = hardhat(
        project(tmp_path, tests, source, "networks: { hardhat: { blockGasLimit: 3000000 } }"), *BINARY
    )
    assert (outcome.statuses["20 * 20"], outcome.statuses["20 - 20"]) == ("Killed", "Survived")
    assert {"20 * 20"} <= outcome.rebuilt <= {"20 * 20", "20 ** 20", "i >= n"}


@pytest.mark.slow
def test_a_workspace_with_several_compilers_and_foundry(tmp_path):
    config = """require("@nomicfoundation/hardhat-ethers");
        module.exports = {
            defaultNetwork: "live",
            networks: { live: { url: "http://127.0.0.1:1" } },
            solidity: {
                compilers: [{ version: "0.8.28" }],
                overrides: { "contracts/Old.sol": { version: "0.7.6" } },
            },
        };"""
    write(
        tmp_path,
        {
            "package.json": json.dumps({"workspaces": ["packages/*"]}),
            "packages/lib/package.json": '{"name": "@us/lib", "version": "1.0.0"}',
            "packages/lib/Lib.sol": ADDER.replace("Adder", "Lib"),
            "packages/app/package.json": "{}",
            "packages/app/hardhat.config.js": config,
            "packages/app/foundry.toml": '[external.understudy]\nmutations = ["binary-op"]',
            "packages/app/contracts/Old.sol": "pragma solidity 0.7.6;\r\n" + ADDER,
            "packages/app/contracts/New.sol": 'import "@us/lib/Lib.sol"; contract New {}',
            "packages/app/test/a.js": PRELUDE + TWO_AND_TWO,
            "packages/app/test/red.js": 'it("fails", () => { throw new Error(); });',
        },
    )
    (tmp_path / "node_modules/@us").mkdir(parents=True)
    (tmp_path / "node_modules/@us/lib").symlink_to("../../packages/lib")
    for package in (EXAMPLES / "v2/node_modules").iterdir():  # links, as pnpm makes them
        (tmp_path / "node_modules" / package.name).symlink_to(package)
    outcome = hardhat(tmp_path / "packages/app", "--", "test/a.js")
    assert list(outcome.report["files"]) == ["contracts/Old.sol"]
    assert survivors(outcome) == {"a * b", "a ** b"}


@pytest.mark.parametrize(
    ("files", "words", "code", "message"),
    [
        ({"test/a.js": 'it("is red", () => { throw new Error("boom"); });'}, [], 3, "boom"),
        ({"test/a.js": ""}, [], 3, "no test matches"),
        ({"contracts/Code.sol": "contract {"}, [], 3, "contracts/Code.sol:3"),
        ({"hardhat.config.js": "module.exports = {"}, [], 2, "cannot load its config"),
        ({"hardhat.config.js": 'throw Error(`bad apiKey: "Zq8WnB3xVt7K"`)'}, [], 2, 'apiKey: "secret"'),
        ({"hardhat.config.js": CONFIG % SILENT_TASK}, [], 3, "test/a.js, but did not load it"),
        ({}, ["--", "--coverage"], 2, "--coverage cannot be used"),
    ],
)
def test_bad_input(tmp_path, files, words, code, message):
    assert message in hardhat(write(project(tmp_path, {"a": TWO_AND_TWO}), files), *words, expect=code).err


def test_missing_tools(tmp_path):
    assert "Run `npm install`" in hardhat(write(tmp_path, {"hardhat.config.js": ""}), expect=2).err
    (tmp_path / "node_modules").symlink_to(EXAMPLES / "v3/node_modules")
    write(tmp_path, {"bin/node": "#!/bin/sh\necho v20.1.0\n"})
    (tmp_path / "bin/node").chmod(0o755)
    error = hardhat(tmp_path, expect=2, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}).err
    assert "Node.js v20.1.0 is too old for Hardhat 3" in error
