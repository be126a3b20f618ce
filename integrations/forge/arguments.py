"""Sorts the arguments that the user gave for `forge test` by where each has to go."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from core.support.errors import UnderstudyError
from integrations.forge.flags import Option, objection, read_options

# As variables, these become settings that a run for one mutant can narrow further.
_FILTERS = "--match-test --no-match-test --match-contract --no-match-contract --match-path --no-match-path"
_NUMBERS = "--fuzz-seed --fuzz-runs"
# Read once through `forge config`, then set for each copy of the project.
_SETTINGS_ONLY = """
    --cache-path --code-size-limit --contracts --deny --hardhat --lib-paths --out --remappings
    --remappings-env --use"""
# They change what forge shows, or where it keeps things, and no test's outcome.
_WITHOUT_EFFECT = """
    --allow-failure --build-info-path --color --compact-labels --decode-internal --deny-warnings
    --detailed --disable-labels --dynamic-test-linking --evm-profile --fail-fast --flamechart
    --flamegraph --force --gas-snapshot-emit --json --json-file --junit --live-logs --md --no-cache
    --no-open --opcodes --quiet --rerun --show-progress --summary --suppress-successful-traces --threads
    --trace-depth --verbosity"""
# With these, forge does something other than run the tests once.
_REFUSED = """
    --brutalize --debug --help --list --mutate --replay-symbolic-artifact --showmap-out --symbolic
    --watch"""


@dataclass
class ForgeArguments:
    """The user's arguments, by the forge command or the variable that takes each."""

    variables: dict[str, str] = field(default_factory=dict)
    for_config: list[str] = field(default_factory=list)
    for_build: list[str] = field(default_factory=list)
    for_test: list[str] = field(default_factory=list)
    root: Path | None = None
    gas_report: bool = False
    gas_snapshot_check: str | None = None


@cache  # it starts forge several times for each flag
def sort_arguments(forge: Path, words: tuple[str, ...]) -> ForgeArguments:
    arguments = ForgeArguments()
    for option in read_options(forge, words):
        if option.flag in _REFUSED.split():
            raise UnderstudyError(f"forge's {option.flag} cannot be used in a campaign", "Leave it out.")
        if option.flag in _WITHOUT_EFFECT.split():
            continue
        if refusal := objection(forge, "test", option.words):
            raise UnderstudyError(f"forge refuses {option.flag}: {refusal}", "See `forge test --help`.")
        _sort(forge, option, arguments)
    return arguments


def quoted(text: str) -> str:
    """A string as forge reads it from a variable."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _sort(forge: Path, option: Option, arguments: ForgeArguments) -> None:
    flag, variable = option.flag, "FOUNDRY" + option.flag[1:].replace("-", "_").upper()
    if flag in _FILTERS.split():
        # Quoted, so that forge does not read a pattern as a number or a list.
        arguments.variables[variable] = quoted(option.values[0])
    elif flag in _NUMBERS.split():
        arguments.variables[variable] = option.values[0]
    elif flag in ("--root", "--config-path"):
        arguments.root = Path(option.values[0]) if flag == "--root" else Path(option.values[0]).parent
    elif flag == "--gas-report":
        arguments.gas_report = True
    elif flag == "--gas-snapshot-check":
        arguments.gas_snapshot_check = option.values[0]
    else:
        arguments.for_config += [] if objection(forge, "config", option.words) else option.words
        if flag not in _SETTINGS_ONLY.split():
            arguments.for_test += option.words
            arguments.for_build += [] if objection(forge, "build", option.words) else option.words


def skipping(names: Iterable[str]) -> list[str]:
    """The arguments that leave these files out of a build, unless another imports them."""
    globs = (re.sub(r"[][*?{}\\]", r"\\\g<0>", name) for name in sorted(names) if "/" in name)
    return [word for glob in globs for word in ("--skip", glob)]
