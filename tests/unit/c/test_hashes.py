"""What makes a stub stale, and the checksums that must never change."""

import ast
from pathlib import Path

from core.c import input_hashes
from core.c.checksums import stored_checksum, stored_fingerprint
from core.c.commands import Unit
from core.c.input_hashes import InputHashes, own_files
from core.stubs.runtime import SHARED_HEADERS

REPOSITORY = Path(__file__).parents[3]


def file_of(module):
    path = REPOSITORY.joinpath(*module.split("."))
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


def imported_files(*modules):
    """The modules' files and all of ours that they import, late imports included."""
    found = [file_of(module) for module in modules]
    for file in found:
        names = []
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, "relative imports are not followed"
                names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            elif isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
        found += {file_of(name) for name in names} - {None, *found}
    return found


def test_every_module_and_template_that_shapes_a_stub_is_hashed():
    shaping = [*imported_files("core.stubs.sync.folder", "core.stubs.link.pack"), *SHARED_HEADERS]
    assert {"libclang.py", "recording.py", "utbot.h"} <= {file.name for file in shaping}
    assert {file.resolve() for file in shaping} <= {Path(file).resolve() for file in own_files()}


def test_a_change_to_understudy_makes_every_command_stale(tmp_path, monkeypatch):
    module, unit = tmp_path / "module.py", Unit(tmp_path / "a.c", tmp_path, "cc")
    monkeypatch.setattr(input_hashes, "own_files", lambda: [str(module)])
    monkeypatch.setattr(input_hashes, "hash_own_code", input_hashes.hash_own_code.__wrapped__)  # uncached
    module.write_text("old")
    before = InputHashes().of_command(unit, "cc")
    assert InputHashes().of_command(unit, "cc") == before
    module.write_text("new")
    assert InputHashes().of_command(unit, "cc") != before


def test_a_folder_changes_only_when_it_gains_a_header(tmp_path):
    folder = [f"{tmp_path}/include/"]
    before = InputHashes().of(folder)
    (tmp_path / "include").mkdir()
    (tmp_path / "include/a.o").touch()
    assert InputHashes().of(folder) == before
    (tmp_path / "include/a.h").touch()
    assert InputHashes().of(folder) != before


def test_stored_checksums_keep_their_values():
    assert stored_checksum("é", "\udcff") == "ff7694e32ae259b045e597b190b8afad1c881afe"
    assert stored_fingerprint('f( "a b" );') == stored_fingerprint('f("a b")\n;') == "4a423b57"
