"""A rebuild for a few tests. It leaves out the other test files, and a lean one the other tests' bodies too.

Every declaration and comment stays, so the tests that run keep their settings and their selectors. Code that
is not a test's is always built, since a mutant may stop it from compiling.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core.campaign.programs import Extent, Rebuilt
from core.campaign.trial import TestId
from core.solidity.call_graph import imported_by
from core.solidity.outline import Declaration
from core.solidity.source import Edit, Source
from integrations.forge.built_project import BuiltProject


class Edits(NamedTuple):
    """How a rebuild differs from the plain build."""

    sources: Sequence[Source] = ()
    skipped: Sequence[str] = ()  # files that get no code
    is_exact: bool = True  # solc still reads those, since under via-IR they can alter the code of others


def edits_for(plain: BuiltProject, program: Rebuilt, tests: Sequence[TestId]) -> Edits:
    mutated, footprints = program.source, [plain.analysis.footprint(test) for test in tests]
    # A pinned contract can be in any file. If a lean build lacks it, this one comes next.
    is_whole = program.extent is Extent.EVERYTHING or (program.extent is Extent.FILES and plain.pins)
    if is_whole or any(footprint.loads_artifacts for footprint in footprints):
        return Edits([mutated])
    graph, changed = plain.analysis.call_graph, _changed_declarations(plain, mutated)
    # solc may reject a constant's new value wherever it is used, as a divisor or the length of an array.
    users = {user.place for found in changed if found.kind == "constant" for user in graph.users_of(found)}
    deploying = (
        file for found in changed for file in graph.run_by_constructors_with_immutables.get(found.place, ())
    )
    kept = users.union(*(footprint.named for footprint in footprints))
    sources, files = [mutated], {test.file for test in tests} | {mutated.path}
    for file in sorted(files - {mutated.path}) if program.extent is Extent.TESTS else ():
        bodies = (test.body for test in plain.analysis.tests_in(file) if test.place not in kept)
        sources.append(
            Source(file, plain.project.read(file).edited(Edit(body, "{}") for body in bodies if body))
        )
    imports, edited = plain.output.imports, {source.path for source in sources}
    own_code = (name for name in imports if not plain.analysis.is_test_code(name))
    needed = imported_by(imports, [*own_code, *files, *deploying, *(place.path for place in users)])
    stale = [name for name in imports if name not in needed and edited & imported_by(imports, [name])]
    return Edits(sources, [name for name in stale if "/" in name], program.extent is Extent.FILES)


def _changed_declarations(plain: BuiltProject, mutated: Source) -> list[Declaration]:
    pairs = zip(mutated.data, plain.project.read(mutated.path).data, strict=False)
    offset = next((at for at, (new, old) in enumerate(pairs) if new != old), 0)
    return [
        declaration
        for declaration in plain.analysis.call_graph.outline.declarations.values()
        if declaration.place.path == mutated.path and declaration.span.start <= offset <= declaration.span.end
    ]
