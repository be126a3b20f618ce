"""Pinned init-code hashes: literals that hold the hash of a contract's creation code, as Uniswap's do.

Any change to the contract makes such a literal wrong, so every mutant would fail the tests. A person
would update it along with the change, and so do we.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from core.campaign.sandbox.sandbox import Sandbox
from core.solidity.keccak import keccak256

NOT_SCORED = "Not scored:"
_HASH = re.compile(rb"(?<![0-9a-fA-F])[0-9a-fA-F]{64}(?![0-9a-fA-F])")


class BuiltContract(NamedTuple):
    name: str
    artifact: Path  # as a path in the user's tree
    sources: frozenset[str]  # its own file and all that it imports


@dataclass(frozen=True)
class Pin:
    """One pinned hash, and where it is written."""

    contract: BuiltContract
    digits: str
    files: tuple[Path, ...]  # those that spell it in hex, as paths in the user's tree
    where: str
    can_follow: bool

    def __str__(self) -> str:
        return f"{self.where} pins the init-code hash of {self.contract.name}"

    @property
    def cannot_follow(self) -> str:
        return f"{NOT_SCORED} {self}, 0x{self.digits[:8]}…, and it cannot be updated for a mutant."

    def blocks(self, source: str) -> bool:
        return not self.can_follow and source in self.contract.sources


def creation_code(artifact: Path) -> str:
    """In hex. forge nests it one level deeper than Hardhat does."""
    code = json.loads(artifact.read_bytes()).get("bytecode") or ""
    return str(code["object"] if isinstance(code, dict) else code).removeprefix("0x")


def init_code_hash(code: str) -> str:
    """Empty for code that still has to be linked, or an interface's."""
    return "" if not code or "_" in code else keccak256(bytes.fromhex(code))


def find_pins(
    sandbox: Sandbox,
    root: Path,
    built: Iterable[BuiltContract],
    mutated: Collection[str],
    files: Iterable[Path],
) -> list[Pin]:
    """The pins of contracts that hold code from a `mutated` file. `files` are where a pin may stand."""
    built = [contract for contract in built if not contract.sources.isdisjoint(mutated)]
    codes = {contract: creation_code(sandbox.at(contract.artifact)) for contract in built}
    hashed = {init_code_hash(code): contract for contract, code in codes.items()}
    lines: dict[str, dict[Path, int]] = {digits: {} for digits in hashed if digits}
    copied = (
        file
        for file in files
        if sandbox.at(file).is_file() and sandbox.at(file).resolve().is_relative_to(sandbox.top)
    )
    for file in sorted(copied, key=lambda file: (file.suffix != ".sol", file)):
        data = sandbox.at(file).read_bytes()
        for found in _HASH.finditer(data):
            if (digits := found[0].decode().lower()) in lines:
                lines[digits].setdefault(file, data.count(b"\n", 0, found.start()) + 1)
    pins = []
    for digits, spelt in lines.items():
        places = [f"{os.path.relpath(file, root)}:{line}" for file, line in spelt.items()]
        holder = next((contract.name for contract, code in codes.items() if digits in code), None)
        if holder and not any(file.suffix == ".sol" for file in spelt):
            pins.append(Pin(hashed[digits], digits, (), f"A literal in {holder}", can_follow=False))
        elif spelt:
            pins.append(Pin(hashed[digits], digits, tuple(spelt), places[0], can_follow=True))
    return pins


def respell(sandbox: Sandbox, files: Iterable[Path], hashes: Mapping[str, str]) -> None:
    """Replace old hashes with new ones."""
    for file in files:
        data = sandbox.at(file).read_bytes()
        changed = data
        for old, new in hashes.items():
            changed = re.sub(old.encode(), new.encode(), changed, flags=re.IGNORECASE)
        if changed != data:
            sandbox.write(file, changed.decode(errors="surrogateescape"))


def build_following[Failure](
    pins: Sequence[Pin], sandbox: Sandbox, build: Callable[[], Failure | None]
) -> Failure | Pin | None:
    """Build, update the pins and build again, until they are right. Returns a pin that never is."""
    spelt = {pin: pin.digits for pin in pins if pin.can_follow}
    # A pinned contract may hold another's pin, so each can take a round.
    for _ in range(len(spelt) + 1):
        if failure := build():
            return failure
        now = {pin: init_code_hash(creation_code(sandbox.at(pin.contract.artifact))) for pin in spelt}
        if not (stale := [pin for pin in spelt if now[pin] != spelt[pin]]):
            return None
        for pin in stale:
            respell(sandbox, pin.files, {spelt[pin]: now[pin]})
        spelt = now
    return stale[0]
