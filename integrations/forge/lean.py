"""A rebuild for a few tests. It leaves out the other test files, and the bodies of the other tests.

Every declaration and comment stays, so the tests that run keep their settings and their selectors. Code that
is not a test's is always built, since a mutant may stop it from compiling.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.campaign.trial import TestId
from core.solidity.call_graph import imported_by
from core.solidity.outline import Declaration
from core.solidity.source import Edit, Source
from integrations.forge.built_project import BuiltProject


class Edits(NamedTuple):
    """How a rebuild differs from the plain build."""

    sources: Sequence[Source] = ()
    skips: Sequence[str] = ()  # forge's arguments


def lean_edits(plain: BuiltProject, mutated: Source, tests: Sequence[TestId]) -> Edits:
    footprints = [plain.analysis.footprint(test) for test in tests]
    if any(footprint.loads_artifacts for footprint in footprints):
        return Edits([mutated])
    graph, changed = plain.analysis.call_graph, _changed_declarations(plain, mutated)
    # solc may reject a constant's new value wherever it is used, as a divisor or the length of an array.
    users = {user.place for found in changed if found.kind == "constant" for user in graph.users_of(found)}
    deploying = (
        file for found in changed for file in graph.run_by_constructors_with_immutables.get(found.place, ())
    )
    kept = users.union(*(footprint.named for footprint in footprints))
    sources = [mutated]
    for file in sorted({test.file for test in tests} - {mutated.path}):
        bodies = (test.body for test in plain.analysis.tests_in(file) if test.place not in kept)
        sources.append(
            Source(file, plain.project.read(file).edited(Edit(body, "{}") for body in bodies if body))
        )
    imports, edited = plain.output.imports, {source.path for source in sources}
    own_code = (name for name in imports if not plain.analysis.is_test_code(name))
    needed = imported_by(imports, [*own_code, *edited, *deploying, *(place.path for place in users)])
    stale = (name for name in imports if name not in needed and edited & imported_by(imports, [name]))
    globs = (re.sub(r"[][*?{}\\]", r"\\\g<0>", name) for name in stale if "/" in name)
    return Edits(sources, [word for glob in globs for word in ("--skip", glob)])


def _changed_declarations(plain: BuiltProject, mutated: Source) -> list[Declaration]:
    pairs = zip(mutated.data, plain.project.read(mutated.path).data, strict=False)
    offset = next((at for at, (new, old) in enumerate(pairs) if new != old), 0)
    return [
        declaration
        for declaration in plain.analysis.call_graph.outline.declarations.values()
        if declaration.place.path == mutated.path and declaration.span.start <= offset <= declaration.span.end
    ]
