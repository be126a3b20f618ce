"""The build step of utbot_add_tests(): the object and the header that one generated test file needs."""

from pathlib import Path

from core.c import files
from core.c.objects import CompileJob
from core.support.workers import usable_cores
from core.testgen.emit import cpp_view
from core.testgen.emit.origin import origin_of
from core.testgen.model.reading import read_source
from core.testgen.model.subject import describe
from integrations.cmake.stamp import write_stamp
from integrations.stubs.project import Project
from integrations.stubs.synced_project import SyncedProject, linker_in, unit_of


def build_bridge(test: Path, project: Project, folder: Path) -> None:
    origin = origin_of(test)
    labelled = (unit.source for unit in project.units if project.layout.label(unit.source) == origin.label)
    unit = unit_of(next(labelled, project.layout.root / origin.label), project)
    synced = SyncedProject.of(project, use_stubs=origin.use_stubs, jobs=usable_cores())
    plan = synced.link_plan(unit)
    source, linker = read_source(unit), linker_in(folder / "objects", project, usable_cores())
    linkage = linker.resolve(linker.with_statics_exported(source, folder), plan, _as_the_project_does)
    linker.link(linkage, _as_the_project_does, folder / "under_test.o")
    files.write(folder / "under_test.hpp", cpp_view.test_header(describe(source, linkage)))
    write_stamp(folder, linker.store.inputs - {str(folder / "opened.c")})


def _as_the_project_does(job: CompileJob) -> CompileJob:
    return job
