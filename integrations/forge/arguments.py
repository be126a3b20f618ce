"""Sorts the arguments that the user gave for `forge test` by where each has to go."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core import process
from core.errors import UnderstudyError, unknown_name

# As variables, these become settings that a run for one mutant can narrow further.
_VARIABLES = {
    "FOUNDRY_MATCH_TEST": ("--match-test", "--mt"),
    "FOUNDRY_NO_MATCH_TEST": ("--no-match-test", "--nmt"),
    "FOUNDRY_MATCH_CONTRACT": ("--match-contract", "--mc"),
    "FOUNDRY_NO_MATCH_CONTRACT": ("--no-match-contract", "--nmc"),
    "FOUNDRY_MATCH_PATH": ("--match-path", "--mp"),
    "FOUNDRY_NO_MATCH_PATH": ("--no-match-path", "--nmp"),
    "FOUNDRY_FUZZ_SEED": ("--fuzz-seed",),
    "FOUNDRY_FUZZ_RUNS": ("--fuzz-runs",),
}
# Read once through `forge config`, then set for each copy of the project.
_SETTINGS_ONLY = "--use -R --remappings -C --contracts --lib-paths --gas-limit --code-size-limit -D --deny"
_WITHOUT_EFFECT = "--fail-fast --json -q --quiet -j --threads --color --show-progress --force --verbosity"
_REFUSED = (
    "--allow-failure --build-info-path --cache-path --config-path --debug --dynamic-test-linking "
    "--flamechart --flamegraph --gas-report --junit -l --list --live-logs --md --no-cache -o --out --rerun "
    "--root --summary -w --watch"
)


@dataclass
class ForgeArguments:
    variables: dict[str, str] = field(default_factory=dict)
    for_config: list[str] = field(default_factory=list)
    for_build: list[str] = field(default_factory=list)
    for_test: list[str] = field(default_factory=list)


def sort_arguments(forge: Path, words: Sequence[str]) -> ForgeArguments:
    arguments = ForgeArguments()
    if not words:
        return arguments
    variable_for = {flag: name for name, flags in _VARIABLES.items() for flag in flags}
    test, config, build = (_flags_of(forge, command) for command in ("test", "config", "build"))
    for flag, *values in _options(words):
        if flag in _REFUSED.split():
            raise UnderstudyError(f"forge's {flag} cannot be used in a campaign", "Leave it out.")
        if flag in variable_for:
            if len(values) != 1:
                raise UnderstudyError(f"forge's {flag} takes one value", "Quote it if it has spaces.")
            # Quoted, so that forge does not read a pattern as a number or a list.
            arguments.variables[variable_for[flag]] = (
                values[0] if "FUZZ" in variable_for[flag] else quoted(values[0])
            )
        elif flag in _WITHOUT_EFFECT.split() or re.fullmatch(r"-v+", flag):
            continue
        elif flag not in test:
            raise unknown_name("forge test option", flag, test)
        else:
            arguments.for_config += [flag, *values] if flag in config else []
            if flag not in _SETTINGS_ONLY.split():
                arguments.for_test += [flag, *values]
                arguments.for_build += [flag, *values] if flag in build else []
    return arguments


def quoted(text: str) -> str:
    """A string as forge reads it from a variable."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _options(words: Sequence[str]) -> Iterator[list[str]]:
    """Each flag with its values. A leading path is forge's short form of --match-path."""
    option = ["--match-path"] if not words[0].startswith("-") else []
    for word in words:
        if word.startswith("-"):
            if option:
                yield option
            option = word.split("=", 1)
        else:
            option.append(word)
    yield option


def _flags_of(forge: Path, command: str) -> set[str]:
    lines = process.run([forge, command, "--help"]).stdout.splitlines()
    declaring = " ".join(line for line in lines if re.match(r" {2,6}-|\s*\[aliases:", line))
    return set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", declaring))
