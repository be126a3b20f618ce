"""The failing inputs that forge saves, and tries first in its next run.

| forge | A fuzz test's | An invariant test's |
| 1.3 | `fuzz/failures`, one file for all | `invariant/failures/<suite>/<test>` |
| 1.4 to 1.7 | `fuzz/failures/<suite>/<test>` | the same |
| 1.8 | the same | `invariant/failures/<suite>/invariants/<test>`, and `handlers/*` beside it |
"""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.trial import TestId, TestKind
from integrations.forge.project import ForgeProject
from integrations.forge.results import ForgeResult

_SUITE = "<suite>"  # a suite runs under many names


class SavedFailures:
    def __init__(self, project: ForgeProject, sandbox: Sandbox) -> None:
        self._folder = sandbox.at(project.layout.failures)
        self._kept = {
            kind: project.snapshot.at(folder) / "failures"
            for kind, folder in project.layout.saved_failures().items()
        }

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def lay_out(self, aliases: Mapping[TestId, str], counterexample: str) -> None:
        """Those that the project keeps, and the one to replay, under the name that each suite runs as."""
        for suite, alias in aliases.items():
            for kind, kept in self._kept.items():
                if kept.is_file():
                    self._write(f"{kind}/failures", kept.read_text())
                elif (kept / suite.suite).is_dir():
                    shutil.copytree(
                        kept / suite.suite, self._folder / kind / "failures" / alias, dirs_exist_ok=True
                    )
            for name, text in json.loads(counterexample or "{}").items():
                self._write(name.replace(_SUITE, alias), text)

    def counterexample(self, entry: ForgeResult) -> str:
        """What forge saved for a test that failed; empty if nothing."""
        found = {
            str(file.relative_to(self._folder)).replace(f"/{entry.suite}/", f"/{_SUITE}/"): _for_any_build(
                file
            )
            for file in self._files_of(entry)
            if file.is_file()
        }
        return json.dumps(found) if found else ""

    def _files_of(self, entry: ForgeResult) -> Iterable[Path]:
        name = entry.name.partition("(")[0]
        if entry.kind is TestKind.FUZZ:
            return self._folder / "fuzz/failures", self._folder / "fuzz/failures" / entry.suite / name
        suite = self._folder / "invariant/failures" / entry.suite
        return suite / name, suite / "invariants" / name, *suite.glob("handlers/*")

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).write_text(text)


def _for_any_build(file: Path) -> str:
    """Older versions replay a sequence of calls only on the bytecode that the file names, if any."""
    text = file.read_text()
    if '"driver_bytecode"' not in text:
        return text
    return json.dumps({name: value for name, value in json.loads(text).items() if name != "driver_bytecode"})
