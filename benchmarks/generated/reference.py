"""The reference verdict: an edit in a fresh copy of the project, and plain `forge test`."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Outcome(StrEnum):
    PASSES = "passes"
    FAILS = "fails"
    DOES_NOT_COMPILE = "does not compile"
    BREAKS = "breaks forge"


@dataclass(frozen=True)
class Edit:
    path: str
    start: tuple[int, int]  # line and column, both from 1
    end: tuple[int, int]
    replacement: str

    def split(self, text: str) -> tuple[str, str, str]:
        """The text before, inside and after the edit."""
        lines = text.split("\n")
        start, end = (
            sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column - 1
            for line, column in (self.start, self.end)
        )
        return text[:start], text[start:end], text[end:]


def forge_version() -> str:
    output = subprocess.run(["forge", "--version"], capture_output=True, text=True, check=True).stdout
    return re.findall(r"\d+\.\d+\.\d+\S*", output)[0]


def solc_version(project: Path) -> str:
    """The compiler that forge really used for a project that it has built."""
    artifact = json.loads(min(project.glob("out/*.sol/*.json")).read_bytes())
    return str(artifact["metadata"]["compiler"]["version"])


def forge_test(project: Path, variables: Mapping[str, str], fuzz_seed: int = 1) -> tuple[Outcome, str]:
    done = subprocess.run(
        ["forge", "test", "--fuzz-seed", str(fuzz_seed)],
        cwd=project,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode == 0 and "Suite result:" in done.stdout:
        return Outcome.PASSES, done.stdout
    if "Compiler run failed" in done.stdout:
        return Outcome.DOES_NOT_COMPILE, done.stdout
    if "Suite result: FAILED" in done.stdout or "Snapshots differ from previous run" in done.stdout:
        return Outcome.FAILS, done.stdout
    return Outcome.BREAKS, done.stdout


def judge(project: Path, variables: Mapping[str, str], edit: Edit, fuzz_seed: int = 1) -> tuple[Outcome, str]:
    """A copy for each mutant keeps its saved failures, snapshots and written files from the next one."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, "project"))
        before, _, after = edit.split((copy / edit.path).read_text(encoding="utf-8"))
        (copy / edit.path).write_text(before + edit.replacement + after, encoding="utf-8")
        return forge_test(copy, variables, fuzz_seed)
