"""Which sources are real for a source under test, and which are stubs."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from core.c.commands import Unit
from core.c.objects import Job, Workshop
from core.stubs.sync.folder import sync
from core.stubs.sync.outcome import Outcome
from core.support.errors import UnderstudyError, unknown_name
from core.testgen.execute.linking import Linker, Provider
from integrations.cli import console
from integrations.stubs import report
from integrations.stubs.project import WORK_FOLDER, Project

# The folder of a target's objects under CMake, or under Meson.
_TARGET = re.compile(r"CMakeFiles/([^/]+)\.dir/|([^/]+)\.p/")


def library_of(unit: Unit) -> str:
    target = _TARGET.search(unit.output)
    return (target[1] or target[2]) if target else str(unit.source.parent)


@dataclass(frozen=True)
class Libraries:
    project: Project
    outcomes: dict[Path, Outcome]

    @classmethod
    def synced(cls, project: Project, *, use_stubs: bool, jobs: int) -> "Libraries":
        """Without stubs, a private sync still tells which source defines what."""
        layout = (
            project.layout if use_stubs else replace(project.layout, stubs=work_folder(project) / "index")
        )
        outcomes = sync(project.units, layout, jobs=jobs, progress=report.progress)
        report.changes([outcome for outcome in outcomes if use_stubs and outcome.status != "failed"])
        for outcome in outcomes:
            if outcome.status == "failed":
                console.warn(f"what {outcome.source} defines counts as outside the project: {outcome.error}")
        return cls(project, {outcome.source: outcome for outcome in outcomes})

    def candidates(self, tested: Unit, *, use_stubs: bool) -> list[Provider]:
        """Its own library comes first, so that real code wins."""
        if (own := self.outcomes[tested.source]).crashed:
            raise UnderstudyError("the parser crashed on it", own.hint)
        providers, library = [], library_of(tested)
        for unit in sorted(self.project.units, key=lambda unit: library_of(unit) != library):
            outcome = self.outcomes[unit.source]
            record = outcome.records.get(unit.identity)
            if record and unit.source != tested.source:
                job = Job(unit, unit.source)
                if use_stubs and library_of(unit) != library:
                    selectors = (f"-D{selector}" for selector in record.selectors)
                    job = Job(unit, outcome.stub.code, ("-iquote", str(unit.source.parent), *selectors))
                providers.append(Provider(job, frozenset(record.names)))
        return providers


def unit_of(source: Path, project: Project) -> Unit:
    for unit in project.units:
        if unit.source == source:
            return unit
    raise unknown_name(
        "source", str(source), (str(unit.source) for unit in project.units), str(project.layout.build)
    )


def work_folder(project: Project) -> Path:
    return (project.layout.build or project.layout.root) / WORK_FOLDER / ".testgen"


def linker_in(folder: Path, project: Project, jobs: int) -> Linker:
    folder.mkdir(parents=True, exist_ok=True)
    return Linker(Workshop(folder, compilers=jobs), project.layout.root)
