"""Draws features by seed, and assembles them into the files of one project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from . import vm
from .features import FEATURES
from .part import Dice, Part, Setting
from .routes import Pieces, route

_FEATURES_PER_PROJECT = 3
_HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.28;\n"


@dataclass(frozen=True)
class Project:
    features: dict[str, str]  # by the path of the source file
    files: dict[str, str]
    variables: dict[str, str]

    def write(self, folder: Path) -> None:
        for path, text in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())


def supported(forge_version: str) -> list[str]:
    forge = tuple(map(int, forge_version.split(".")[:2]))
    return [name for name, feature in FEATURES.items() if feature.since <= forge]


def draw(seed: int, names: Iterable[str]) -> list[str]:
    """Each feature has its own dice, so a new feature changes only the projects that draw it."""
    return sorted(set(names), key=lambda name: Dice(f"{seed} draws {name}").fraction())[
        :_FEATURES_PER_PROJECT
    ]


def generate(seed: int, names: Sequence[str]) -> Project:
    dice = Dice(f"{seed}")
    settings = _settings(dice)
    parts = [Part(name, Dice(f"{seed} {name}")) for name in names]
    files: dict[str, str] = {}
    groups: list[list[Part]] = []
    for part in parts:
        FEATURES[part.feature].write(part)
        settings |= part.settings
        # Offsets in bytes and in characters differ after such a comment.
        comment = dice.pick("", "", "/* größer → ✓ */ ")
        files |= {f"src/{part.contract}.sol": comment + "\n".join(part.sources)} | part.files
        if groups and dice.chance(0.5):
            groups[-1].append(part)
        else:
            groups.append([part])
    for group in groups:
        files |= _test_files(group)
    files["test/Vm.sol"] = vm.interface("\n".join(files.values()))
    newline = dice.pick("\n", "\n", "\n", "\r\n")
    for path, text in files.items():
        if path.endswith(".sol"):
            files[path] = f"{_HEADER}{text}\n".replace("\n", newline)
    files["foundry.toml"] = "[profile.default]\n" + "".join(
        f"{key} = {_toml(value)}\n" for key, value in settings.items()
    )
    variables = {name: value for part in parts for name, value in part.variables.items()}
    return Project({f"src/{part.contract}.sol": part.feature for part in parts}, files, variables)


def _settings(dice: Dice) -> dict[str, Setting]:
    via_ir = dice.chance(0.06)
    return {
        "solc": "0.8.28",
        "evm_version": "cancun",
        "optimizer": dice.chance(0.4) or via_ir,
        "via_ir": via_ir,
        "isolate": dice.chance(0.15),
        # It has run stale bytecode after an edit, which would spoil the reference.
        "dynamic_test_linking": False,
    }


def _toml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def _test_files(group: Sequence[Part]) -> dict[str, str]:
    """One test file for these features, whose checks and members share one suite."""
    files: dict[str, str] = {}
    imports = ['import "./Vm.sol";']
    routed = [route(part) for part in group]
    for part, pieces in zip(group, routed, strict=True):
        source = f'import "../src/{part.contract}.sol";'
        if pieces.helpers:
            files[f"test/{part.contract}Helpers.sol"] = "\n".join([imports[0], source, *pieces.helpers])
            imports.append(f'import "./{part.contract}Helpers.sol";')
        # A feature that writes only its own files may mean to import nothing of its source.
        if pieces.members or part.suites:
            imports += [source, *pieces.imports]
    name = group[0].contract
    suites = [suite for part in group for suite in part.suites]
    if any(pieces.members for pieces in routed):
        suites.append(_shared_suite(f"{name}Test", routed))
    if suites:
        files[f"test/{name}.t.sol"] = "\n".join([*imports, *suites])
    return files


def _shared_suite(name: str, routed: Sequence[Pieces]) -> str:
    bases = ", ".join(base for pieces in routed for base in pieces.bases)
    members = [member for pieces in routed for member in pieces.members]
    if statements := [statement for pieces in routed for statement in pieces.constructor]:
        members.append(f"constructor() {{ {' '.join(statements)} }}")
    if statements := [statement for pieces in routed for statement in pieces.set_up]:
        members.append(f"function setUp() public {{ {' '.join(statements)} }}")
    body = indent("\n".join(members), "    ")
    return f"contract {name}{bases and ' is '}{bases} {{\n{body}\n}}"
