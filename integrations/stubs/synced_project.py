"""Prepares a project for generated tests: syncs its stubs, and fills the link plan of each source."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from core.c.commands import Unit
from core.c.link_plan import LinkPlan, Precedence, TestScope
from core.c.objects import CompileJob, ObjectStore
from core.stubs.link.jobs import stub_flags
from core.stubs.sync.folder import sync
from core.stubs.sync.outcome import Outcome
from core.support.errors import UnderstudyError, unknown_name
from core.testgen.execute.linking import Linker
from core.testgen.model.linkage import LinkedFile
from core.testgen.model.outside import is_harmless
from integrations.cli import console
from integrations.cmake.build_folder import WORK_FOLDER
from integrations.stubs import report
from integrations.stubs.project import Project

# The folder of a target's objects under CMake, or under Meson.
_TARGET = re.compile(r"CMakeFiles/([^/]+)\.dir/|([^/]+)\.p/")


def library_of(unit: Unit) -> str:
    target = _TARGET.search(unit.output)
    return (target[1] or target[2]) if target else str(unit.source.parent)


@dataclass(frozen=True)
class SyncedProject:
    """A project whose sync has told which source defines what."""

    project: Project
    use_stubs: bool
    outcomes: dict[Path, Outcome]

    @classmethod
    def of(cls, project: Project, *, use_stubs: bool, jobs: int) -> SyncedProject:
        """Without stubs, it syncs into the build folder, only to learn each source's symbols."""
        layout = (
            project.layout if use_stubs else replace(project.layout, stubs=work_folder(project) / "index")
        )
        outcomes = sync(project.units, layout, jobs=jobs, progress=report.progress)
        report.changes([outcome for outcome in outcomes if use_stubs and outcome.status != "failed"])
        for outcome in outcomes:
            if outcome.status == "failed":
                console.warn(f"what {outcome.source} defines counts as outside the project: {outcome.error}")
        return cls(project, use_stubs, {outcome.source: outcome for outcome in outcomes})

    def link_plan(self, tested: Unit) -> LinkPlan[LinkedFile]:
        """The tested source's own library is real. Of the system's functions, only harmless ones are."""
        if (own := self.outcomes[tested.source]).crashed:
            raise UnderstudyError("the parser crashed on it", own.hint)
        library = library_of(tested)
        scope = TestScope({library}, use_stubs=self.use_stubs)
        plan = LinkPlan[LinkedFile](scope, is_harmless)
        # Its own library goes first, so that it also wins when the others are real.
        for unit in sorted(self.project.units, key=lambda unit: library_of(unit) != library):
            outcome = self.outcomes[unit.source]
            record = outcome.records.get(unit.identity)
            if not record or unit.source == tested.source:
                continue
            if scope.is_real(library_of(unit), unit.source):
                precedence, job = Precedence.REAL, CompileJob(unit, unit.source)
            else:
                flags = stub_flags(unit, record.selectors)
                precedence, job = Precedence.SOURCE_STUB, CompileJob(unit, outcome.stub.code, flags)
            plan.add(LinkedFile(precedence, frozenset(record.names), job))
        return plan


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
    return Linker(ObjectStore(folder, compilers=jobs), project.layout.root)
