"""Shows how a campaign's time, memory and disk grow, on generated projects of two sizes.

python benchmarks/campaign_scale.py [--contracts 10]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n"
VAULT = """
contract Vault@ {
    uint constant FEE = @ + 2;
    mapping(address => uint) public shares;
    uint public total;
    uint public assets;
    event Deposited(address who, uint amount);
    function deposit(uint amount) external returns (uint minted) {
        require(amount > 0 && amount < 1e30);
        minted = total == 0 ? amount : amount * total / assets;
        shares[msg.sender] += minted;
        total += minted;
        assets += amount;
        emit Deposited(msg.sender, amount);
    }
    function redeem(uint burnt) external returns (uint amount) {
        if (burnt > shares[msg.sender]) revert();
        amount = burnt * assets / total;
        shares[msg.sender] -= burnt;
        total -= burnt;
        assets -= amount;
        return amount - amount * FEE / 10000;
    }
}
"""
SUITE = """
import "../src/Vault@.sol";
contract Vault@Test {
    Vault@ vault = new Vault@();
    function test_first() public { require(vault.deposit(100) == 100 && vault.assets() == 100); }
    function test_second() public { vault.deposit(100); require(vault.deposit(30) == 30); }
    function testFuzz_roundTrip(uint64 n) public {
        require(vault.redeem(vault.deposit(n + uint(1))) <= n + uint(1) && vault.total() == 0);
    }
}
"""


def write_project(root: Path, contracts: int) -> None:
    for folder, suffix, template in ("src", ".sol", VAULT), ("test", ".t.sol", SUITE):
        (root / folder).mkdir(parents=True)
        for number in map(str, range(contracts)):
            (root / folder / f"Vault{number}{suffix}").write_text(HEADER + template.replace("@", number))
    (root / "foundry.toml").write_text('[profile.default]\nsolc = "0.8.28"\noptimizer = true\n')


def memory_of(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(part.memory_info().rss for part in (process, *process.children(recursive=True)))
    return 0


def measure(contracts: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        root, memory, disk = Path(name, "project"), 0, 0
        write_project(root, contracts)
        command = [sys.executable, "-m", "integrations.forge", "mutate"]
        started, env = time.monotonic(), os.environ | {"TMPDIR": name}
        with psutil.Popen(command, cwd=root, env=env, stdout=subprocess.DEVNULL) as child:
            while child.poll() is None:
                used = subprocess.run(["du", "-sk", name], capture_output=True, text=True).stdout
                memory, disk = max(memory, memory_of(child)), max(disk, int(used.split()[0]))
                time.sleep(0.5)
        seconds = time.monotonic() - started
        report = json.loads((root / "understudy-out/mutation.json").read_text())
    print(report["framework"]["dependencies"], report["config"]["seconds"])
    mutants = sum(len(file["mutants"]) for file in report["files"].values())
    return {"mutants": mutants, "seconds": seconds, "MB of memory": memory / 1e6, "MB of disk": disk / 1e3}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contracts", type=int, default=10, help="in the smaller project")
    contracts = parser.parse_args().contracts
    small, large = measure(contracts), measure(10 * contracts)
    for name in small:
        print(f"{name}: {small[name]:.0f}, then {large[name]:.0f}: {large[name] / small[name]:.1f}x")


if __name__ == "__main__":
    main()
