"""A rebuild per mutant, as a peer does it and with none of Understudy's campaign.

It edits one file in a copy with a warm cache, then runs `forge test --fail-fast` or `hardhat test --bail`.
"""

import os
import queue
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

BUILD = {"forge": ["forge", "build"], "hardhat": ["node_modules/.bin/hardhat", "compile"]}
TEST = {
    "forge": ["forge", "test", "--fail-fast", "--threads", "1", "--fuzz-seed", "1"],
    "hardhat": ["node_modules/.bin/hardhat", "test", "--bail"],
}
COMPILE_ERRORS = ("Compiler run failed", "Compilation failed")
# Spares the rebuild work that no peer needs.
VARIABLES = {
    "FOUNDRY_DENY": "never",
    "FOUNDRY_INVARIANT_SHRINK_RUN_LIMIT": "0",
    "FOUNDRY_SIZES": "false",
    "FOUNDRY_LINT_LINT_ON_BUILD": "false",
}


@dataclass(frozen=True, eq=False)
class Edited:
    path: str
    source: str
    mutant: dict  # its entry in mutation.json

    def text(self) -> str:
        lines = self.source.split("\n")
        start, end = (
            sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1
            for at in (self.mutant["location"]["start"], self.mutant["location"]["end"])
        )
        return self.source[:start] + self.mutant["replacement"] + self.source[end:]


class Rebuilt(NamedTuple):
    status: str
    seconds: float
    cause: str


class Rebuilder:
    def __init__(self, tool: str, project: Path, words: list[str], jobs: int, scratch: Path) -> None:
        self._command = [*TEST[tool], *words]
        self._jobs = jobs
        self._warm = warm = scratch / "warm"
        shutil.copytree(
            project, warm, symlinks=True, ignore=lambda folder, _: ["node_modules"] * (folder == str(project))
        )
        if (project / "node_modules").exists():
            (warm / "node_modules").symlink_to(project.resolve() / "node_modules")
        subprocess.run(BUILD[tool], cwd=warm, env=os.environ | VARIABLES, capture_output=True, check=True)
        self._copies: queue.Queue[Path] = queue.Queue()
        for job in range(jobs):
            self._copies.put(scratch / str(job))

    def run(self, chosen: list[Edited], *, own_tests: bool) -> list[Rebuilt]:
        with ThreadPoolExecutor(self._jobs) as pool:
            return list(pool.map(lambda e: self._one(e, self._own_tests(e) if own_tests else []), chosen))

    def recheck(self, chosen: list[Edited]) -> list[Rebuilt]:
        """For verdicts alone. If the file of the reported killer fails, so would the whole suite."""

        def one(edited: Edited) -> Rebuilt:
            files = [killer.split(":")[0] for killer in edited.mutant.get("killedBy", ())]
            if files and self._command[0] == "forge":
                first = self._one(edited, ["--match-path", files[0]])
                if first.cause.startswith("[FAIL"):
                    return first
            return self._one(edited, [])

        with ThreadPoolExecutor(self._jobs) as pool:
            return list(pool.map(one, chosen))

    def _one(self, edited: Edited, filters: list[str]) -> Rebuilt:
        copy = self._copies.get()
        shutil.copytree(self._warm, copy, symlinks=True)  # untimed, as is undoing the mutant
        if self._command[0] != "forge":
            for file in copy.glob("cache*/*.json"):  # Hardhat's cache names files by absolute path
                file.write_text(file.read_text().replace(str(self._warm), str(copy)))
        (copy / edited.path).write_text(edited.text())
        command = [*self._command, *filters]
        started = time.monotonic()
        done = subprocess.run(command, cwd=copy, env=os.environ | VARIABLES, capture_output=True, text=True)
        seconds, output = time.monotonic() - started, done.stdout + done.stderr
        shutil.rmtree(copy)
        self._copies.put(copy)
        failed = "CompileError" if any(text in output for text in COMPILE_ERRORS) else "Killed"
        cause = re.search(r"^(?:\[FAIL|Error).*", output, re.MULTILINE)
        return Rebuilt(failed if done.returncode else "Survived", seconds, cause[0][-400:] if cause else "")

    def _own_tests(self, edited: Edited) -> list[str]:
        """A source with no test file of its own gets the whole suite."""
        stem = Path(edited.path).stem
        files = (file for name in (f"{stem}.t.sol", f"{stem}Test.sol") for file in self._warm.rglob(name))
        names = (file.relative_to(self._warm) for file in files)
        return next((["--match-path", str(name)] for name in names if name.parts[0] != "lib"), [])
