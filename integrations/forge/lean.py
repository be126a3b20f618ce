"""A rebuild for a few tests. It leaves out the other test files, and the bodies of the other tests.

Every declaration and comment stays, so the tests that run keep their settings and their selectors. Code that
is not a test's is always built, since a mutant may stop it from compiling.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.campaign.trial import TestId
from core.solidity.call_graph import imported_by
from core.solidity.outline import Place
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
    users = _users_of_changed_constant(plain, mutated)
    kept = users.union(*(footprint.named for footprint in footprints))
    sources = [mutated]
    for file in sorted({test.file for test in tests} - {mutated.path}):
        bodies = (test.body for test in plain.analysis.tests_in(file) if test.place not in kept)
        sources.append(
            Source(file, plain.project.read(file).edited(Edit(body, "{}") for body in bodies if body))
        )
    imports, edited = plain.output.imports, {source.path for source in sources}
    own_code = (name for name in imports if not plain.analysis.is_test_code(name))
    needed = imported_by(imports, [*own_code, *edited, *(place.path for place in users)])
    stale = (name for name in imports if name not in needed and edited & imported_by(imports, [name]))
    globs = (re.sub(r"[][*?{}\\]", r"\\\g<0>", name) for name in stale if "/" in name)
    return Edits(sources, [word for glob in globs for word in ("--skip", glob)])


def _users_of_changed_constant(plain: BuiltProject, mutated: Source) -> set[Place]:
    """solc may reject a constant's new value wherever it is used, as a divisor or the length of an array."""
    pairs = zip(mutated.data, plain.project.read(mutated.path).data, strict=False)
    offset = next((at for at, (new, old) in enumerate(pairs) if new != old), 0)
    constants = (
        declaration
        for declaration in plain.analysis.call_graph.outline.declarations.values()
        if declaration.kind == "constant"
        and declaration.place.path == mutated.path
        and declaration.span.start <= offset <= declaration.span.end
    )
    return {user.place for constant in constants for user in plain.analysis.call_graph.users_of(constant)}
