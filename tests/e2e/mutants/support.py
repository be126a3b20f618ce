"""Small real projects, and the command run on them as a user would."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import jsonschema

from core.mutation.generation import Selection, Target, generate
from core.solidity import install
from core.solidity.solc import Compilation
from core.solidity.source import Source

REPOSITORY = Path(__file__).parents[3]
SCHEMA = "tools/node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json"
FORGES = REPOSITORY / "tools/forges/node_modules"
SOLC = (0, 8, 28)
HEADER = "// SPDX-License-Identifier: MIT\npragma solidity >=0.6.0;\n"
CONFIG = '[profile.default]\nsolc = "0.8.28"\nevm_version = "cancun"\n'
VM = """
interface Vm {
    struct DirEntry { bool isDir; }
    function ffi(string[] calldata) external returns (bytes memory);
    function writeFile(string calldata, string calldata) external;
    function readFile(string calldata) external view returns (string memory);
    function exists(string calldata) external view returns (bool);
    function envUint(string calldata) external view returns (uint256);
    function envString(string calldata) external view returns (string memory);
    function deployCode(string calldata) external returns (address);
    function createSelectFork(string calldata) external returns (uint256);
    function expectRevert() external;
    function expectEmit() external;
    function prank(address) external;
    function prank(address, address) external;
    function skip(bool) external;
    function getDeployment(string calldata) external view returns (address);
    function snapshotGasLastCall(string calldata) external returns (uint256);
}
Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
function shell(string memory script) returns (bytes memory) {
    string[] memory words = new string[](3);
    (words[0], words[1], words[2]) = ("sh", "-c", script);
    return vm.ffi(words);
}
"""
ADDER = "contract Adder { function add(uint a, uint b) public pure returns (uint) { return a + b; } }"


def write(folder, files):
    for name, text in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = dedent(text)
        file.write_text(HEADER + text if name.endswith(".sol") and "pragma" not in text else text)
    return folder


def project(folder, source, tests, config=""):
    """One source, and one suite with these members."""
    suite = f'import "../src/Code.sol";\n{VM}\ncontract Suite {{\n{dedent(tests)}\n}}'
    return write(folder, {"foundry.toml": CONFIG + config, "src/Code.sol": source, "test/Code.t.sol": suite})


def suites(folder, members, config=""):
    """A suite for each source. `members` has the source and the suite's members, by the source's name."""
    files = {"foundry.toml": CONFIG + config, "test/Vm.sol": VM}
    for name, (source, tests) in members.items():
        files[f"src/{name}.sol"] = source
        files[f"test/{name}.t.sol"] = (
            f'import "../src/{name}.sol"; import "./Vm.sol";\ncontract {name}Test {{\n{dedent(tests)}\n}}'
        )
    return write(folder, files)


def forge_on_path(folder, script):
    """The environment in which `forge` is this Python script, with the real one's path in REAL."""
    shim = write(folder, {"forge": f"#!{sys.executable}\nREAL = {shutil.which('forge')!r}\n{dedent(script)}"})
    (shim / "forge").chmod(0o755)
    return {"PATH": f"{shim}:{os.environ['PATH']}"}


def digest(folder):
    """Every file and link, apart from our own output."""
    files = (file for file in folder.rglob("*") if "understudy-out" not in file.parts)
    return {
        file: file.readlink()
        if file.is_symlink()
        else file.is_dir() or hashlib.md5(file.read_bytes()).digest()
        for file in files
    }


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def report(self):
        report = json.loads((self.folder / "understudy-out/mutation.json").read_text())
        jsonschema.validate(report, json.loads((REPOSITORY / SCHEMA).read_text()))
        return report

    @property
    def mutants(self):
        return [mutant for file in self.report["files"].values() for mutant in file["mutants"]]

    @property
    def statuses(self):
        return {mutant["replacement"]: mutant["status"] for mutant in self.mutants}

    @property
    def by_file(self):
        files = self.report["files"].items()
        return {
            Path(path).stem: {m["replacement"]: m["status"] for m in file["mutants"]} for path, file in files
        }

    @property
    def rebuilt(self):
        ids = self.report["config"]["rebuiltMutants"]
        return {mutant["replacement"] for mutant in self.mutants if mutant["id"] in ids}


def command(*words, tool="forge"):
    return [sys.executable, "-m", f"integrations.{tool}", *map(str, words)]


def run(folder, words, expect=0, env=None):
    done = subprocess.run(
        words, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True, timeout=500
    )
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert expect in (0, 1) or "--verify" in words or "Mutation score" not in done.stdout
    return Outcome(done.returncode, done.stdout, done.stderr, folder)


def mutate(folder, *words, tool="forge", **options):
    return run(folder, command("mutate", *words, tool=tool), **options)


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def compilation(version=SOLC):
    return Compilation(install.obtain(version), Path.cwd())


def mutants_of(text, selection=None, version=SOLC):
    target = Target(Source("Code.sol", HEADER + text), compilation(version))
    return generate([target], selection or Selection())
