"""The build step of utbot_add_stubs(): sync a test's stubs, and pack them with its real code."""

from pathlib import Path

from core.c.objects import ObjectStore
from core.stubs.link.pack import pack
from core.stubs.runtime import SHARED_HEADERS
from core.stubs.sync.folder import sync
from core.support.files import locked
from integrations.cli import console
from integrations.cmake.build_folder import WORK_FOLDER
from integrations.cmake.graph import read_graph
from integrations.cmake.headers import outside_libraries
from integrations.cmake.includes import write_test_headers
from integrations.cmake.roles import link_inputs
from integrations.cmake.stamp import write_stamp
from integrations.stubs import report


def build_archive(plan_file: Path) -> None:
    graph, folder = read_graph(plan_file), plan_file.parent
    inputs, layout = link_inputs(graph), graph.layout
    store = ObjectStore(
        graph.path("build") / WORK_FOLDER / ".objects", graph.settings["ar"], graph.settings["nm"]
    )
    report.passed_over(unit for unit in inputs.passed_over if not unit.is_assembly)
    # The lock also keeps another test's sync from changing a stub before it is compiled.
    with locked(store.folder):
        outcomes = sync([*inputs.stubbed, *inputs.headers], layout)
        report.changes(outcomes)
        report.stop_on_failure(outcomes)
        stubs = [outcome for outcome in outcomes if outcome.units]
        pack(inputs, stubs, store, folder, lambda: outside_libraries(folder, inputs.probe))
    for warning in store.warnings:
        console.err.print(warning)
    write_test_headers(stubs, inputs.test, layout.stubs, folder, graph.system_names)

    read = {path for outcome in stubs for record in outcome.records.values() for path in record.inputs}
    read |= {str(layout.stubs / path.name) for path in SHARED_HEADERS}
    write_stamp(folder, read | store.inputs)
