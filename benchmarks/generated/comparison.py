"""Runs a campaign on one project as a user does, and holds each verdict against the reference."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import reference
from .project import Project
from .reference import Edit, Outcome

UNDERSTUDY = Path(sys.executable).with_name("understudy")
_MEANING = {
    "Killed": Outcome.FAILS,
    "Timeout": Outcome.FAILS,
    "Survived": Outcome.PASSES,
    "NoCoverage": Outcome.PASSES,
    "CompileError": Outcome.DOES_NOT_COMPILE,
}
_OTHER_FUZZ_SEEDS = 2, 3, 4


@dataclass
class Comparison:
    statuses: Counter[str] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)
    luck: list[str] = field(default_factory=list)  # the reference agrees under another fuzz seed
    failure: str = ""  # why the project gave no verdicts
    solc: str = ""


def compare(project: Project, folder: Path, arguments: Sequence[str]) -> Comparison:
    """Leaves the project in `folder/plain`, and the campaign's copy with its reports in `folder/campaign`."""
    plain, campaign = folder / "plain", folder / "campaign"
    project.write(plain)
    # The first run records gas snapshots. The second proves that the state it leaves still passes.
    for _ in range(2):
        outcome, output = reference.forge_test(plain, project.variables)
        if outcome is not Outcome.PASSES:
            return Comparison(failure=f"the generated project {outcome} with no mutant:\n{output}")
    comparison = Comparison(solc=reference.solc_version(plain))
    shutil.copytree(plain, campaign)
    done = subprocess.run(
        [UNDERSTUDY, "forge", "mutate", *arguments],
        cwd=campaign,
        env=os.environ | project.variables,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        comparison.failure = (
            f"forge test passes, but the campaign exits with {done.returncode}:\n{done.stderr}"
        )
        return comparison
    report = json.loads((campaign / "understudy-out/mutation.json").read_bytes())
    for path, file in report["files"].items():
        for mutant in file["mutants"]:
            _compare_mutant(project, plain, path, mutant, comparison)
    if not comparison.statuses:
        comparison.failure = "the campaign made no mutants"
    return comparison


def _compare_mutant(
    project: Project, plain: Path, path: str, mutant: dict[str, Any], comparison: Comparison
) -> None:
    start, end = (mutant["location"][edge] for edge in ("start", "end"))
    edit = Edit(path, (start["line"], start["column"]), (end["line"], end["column"]), mutant["replacement"])
    status = mutant["status"]
    comparison.statuses[status] += 1
    outcome, output = reference.judge(plain, project.variables, edit)
    if outcome is _MEANING.get(status):
        return
    _, original, _ = edit.split((plain / path).read_text(encoding="utf-8"))
    cause = re.search(r"^(\[FAIL|Error).*", output, re.MULTILINE)
    description = (
        f"{project.features[path]}, mutant {mutant['id']} at {path}:{start['line']}, "
        f"`{' '.join(original.split())}` to `{' '.join(edit.replacement.split())}`: "
        f"Understudy says {status}, but the edited project {outcome}{f'; {cause[0][:200]}' if cause else ''}"
    )
    is_luck = (
        {outcome, _MEANING.get(status)} == {Outcome.PASSES, Outcome.FAILS}
        and "(runs: " in output  # forge prints this for fuzz and invariant tests
        and any(
            reference.judge(plain, project.variables, edit, fuzz_seed)[0] is _MEANING[status]
            for fuzz_seed in _OTHER_FUZZ_SEEDS
        )
    )
    (comparison.luck if is_luck else comparison.differences).append(description)
