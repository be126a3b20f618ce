"""Sync replaces only what it wrote, and reads its own files however they were formatted."""

import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
STUB, HEADER = "tests/stubs/a_stub.c", "tests/stubs/a_stub.h"
F = "int f(int a) { return a; }\n"
MINE = '/* Mine.\n * Source: gone.c\n */\n#include "a_stub.h"\n#define LIMIT 9\n'
STYLES = [
    "LLVM",
    "GNU",
    "Mozilla",
    "{BasedOnStyle: Google, ColumnLimit: 40, MaxEmptyLinesToKeep: 0, IndentPPDirectives: AfterHash}",
    "{BasedOnStyle: Microsoft, UseTab: Always, IndentPPDirectives: BeforeHash, UseCRLF: true, "
    "DeriveLineEnding: false, SeparateDefinitionBlocks: Always}",
]


def stored(project):
    return {path.name: path.read_bytes() for path in (project.root / "tests/stubs").glob("[!.]*")}


@pytest.mark.parametrize("name", ["a_stub.h", "a_stub.c", "utbot.h", "utbot.hpp", "utbot_gtest.h"])
def test_a_persons_file_is_never_replaced(project, name):
    project.write({"a.c": F, f"tests/stubs/{name}": MINE})
    assert f"{name}: Understudy did not write this file" in project.command("a.c", status=2)
    assert project.read(f"tests/stubs/{name}") == MINE
    assert not {"a_stub.c", "a_stub.h"} - {name} & stored(project).keys()


def test_a_persons_files_are_not_pruned_or_used_to_save_an_edit(project):
    own = ["gone_stub.c", "gone_stub.h", "a_stub.c.saved", ".cache/.gitignore", ".cache/lock"]
    project.write({"a.c": F} | {f"tests/stubs/{name}": MINE for name in own})
    assert project.sync(prune=True).status == "created"
    project.edit(STUB, "return f_symbolic;", "return 4;")
    project.write({"a.c": F.replace("int a", "long a")})
    assert "a_stub.c.saved: Understudy did not write this file" in project.sync().error
    assert "return 4;" in project.read(STUB)
    assert {project.read(f"tests/stubs/{name}") for name in own} == {MINE}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (HEADER, "#include <stddef.h>", "#define LIMIT 9\n#include <stddef.h>"),
        (HEADER, "extern int f_symbolic;", "extern int f_symbolic; /* my note */"),
        (HEADER, "Source: a.c", "Source: a.c\n * my note"),
        (HEADER, " * Source:", " * my note\n * Source:"),
        ("tests/stubs/utbot.h", "UTBOT_CAPACITY 32", "UTBOT_CAPACITY 64"),
    ],
)
def test_an_edited_header_is_copied_before_it_is_rewritten(project, file, old, new):
    project.write({"a.c": F, f"{file}.saved": MINE})
    project.sync()
    project.edit(file, old, new)
    edited = project.read(file)
    project.write({"a.c": F.replace("int a", "long a")})
    assert f"your edit of it is saved in {file}.saved.1" in project.command("-p", "build")
    assert (project.read(f"{file}.saved"), project.read(f"{file}.saved.1")) == (MINE, edited)
    assert new not in project.read(file)


def test_the_edited_header_of_a_deleted_source_is_copied(project):
    project.write({"a.c": F, "b.c": F})
    project.sync()
    project.edit(HEADER, "#include <stddef.h>", "#define LIMIT 9\n#include <stddef.h>")
    (project.root / "a.c").unlink()
    assert project.sync("b.c", prune=True).status == "removed"
    assert "LIMIT 9" in project.read(f"{HEADER}.saved")


def test_a_note_below_the_sources_name_does_not_pass_for_a_deleted_source(project):
    project.write({"a.c": F, "b.c": F})
    project.sync()
    project.edit(HEADER, "Source: a.c", "Source: a.c\n * my note")
    project.sync("b.c", prune=True)
    assert (project.root / STUB).exists()


def test_a_deleted_sources_header_is_copied_if_it_has_no_checksum(project):
    shutil.copytree(CASES / "format-2", project.root, dirs_exist_ok=True)
    edited = project.read(HEADER) + "#define LIMIT 9\n"
    project.write({HEADER: edited, "b.c": F})
    (project.root / "a.c").unlink()
    assert project.sync("b.c", prune=True).status == "removed"
    assert project.read(f"{HEADER}.saved") == edited


@pytest.mark.parametrize(
    ("old", "new", "flags"),
    [
        ("int plain(int a);", "int plain(int a); /* my note */", ["-DBOARD_A"]),
        ("UTBOT_KEEP(a, a)", "", ["-DBOARD_A"]),
        ("extern int thermostat_samples", "extern long thermostat_samples", ["-DBOARD_A"]),
        ("reading;", "reading;\nextern int plain_symbolic;", ["-DBOARD_A"]),
        ("int only_on_board_a(void);", "int only_on_board_a(void); /* my note */", []),
    ],
)
def test_an_edit_of_a_header_with_no_checksum_is_copied(project, old, new, flags):
    shutil.copytree(CASES / "format-2", project.root, dirs_exist_ok=True)
    project.edit(HEADER, old, new)
    edited = project.read(HEADER)
    assert list(project.sync(flags=flags).copies.values()) == [project.root / f"{HEADER}.saved"]
    assert project.read(f"{HEADER}.saved") == edited


def test_a_header_with_no_checksum_is_copied_only_if_it_differs(project):
    shutil.copytree(CASES / "format-2", project.root, dirs_exist_ok=True)
    project.edit("tests/stubs/hal_stub.h", "int port;", "long port;")
    output = project.command("a.c", "hal.h", "--", "-DBOARD_A")
    assert "hal_stub.h had no checksum to show whether you edited it" in output
    assert [name for name in stored(project) if ".h.saved" in name] == ["hal_stub.h.saved"]


def clang_format(project, style):
    """Formats every line, as a formatter that knows no `clang-format off` does."""
    paths = [p for p in (project.root / "tests/stubs").glob("[!.]*") if p.suffix != ".saved"]
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"clang-format off", b"clang-format ffo"))
    project.run("clang-format", "-i", f"--style={style}", *paths)
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"clang-format ffo", b"clang-format off"))


@pytest.mark.parametrize("style", [None, *STYLES])
def test_stubs_of_the_second_format_migrate_and_survive_a_formatter(project, style):
    shutil.copytree(CASES / "format-2", project.root, dirs_exist_ok=True)
    sources = {"a.c": "gcc", "hal.h": "gcc", "link.cpp": "g++"}

    def sync_all(**options):
        return [project.sync(name, compiler=cc, **options) for name, cc in sources.items()]

    if style:
        clang_format(project, style)
    project.edit("a.c", "long shelved(", "int shelved(")
    project.edit("a.c", "int plain(int a) { return a; }", "")
    outcomes = sync_all()
    assert [(each.error, each.saved) for each in outcomes] == [("", [])] * 3
    assert outcomes[0].restored == ["shelved"]
    # Only this header has records that the source no longer gives, and so cannot be compared.
    assert [name for name in stored(project) if "saved" in name] == ["a_stub.h.saved"]
    (project.root / f"{HEADER}.saved").unlink()
    assert "plain" not in project.read(STUB)

    if style:
        clang_format(project, style)
        assert [each.status for each in sync_all(check=True)] == ["unchanged"] * 3
    project.edit("a.c", "int thermostat_samples_since_the_last_calibration = 3;", "")
    assert not project.sync().error
    assert not [name for name in stored(project) if "saved" in name]
    assert "thermostat_samples" not in project.read(STUB) + project.read(HEADER)
    test = """
        #include "a_stub.h"
        #include "hal_stub.h"
        #include <stdio.h>
        int main(void) {
            printf("%d ", thermostat_read_calibrated_temperature(4).celsius);
            printf("%d %d %d", shelved(0), only_on_board_a(), hal_read(2));
        }
    """
    project.write({"t.c": test})
    project.run("gcc", "-DBOARD_A", "-Itests/stubs", "t.c", STUB, "tests/stubs/hal_stub.c")
    assert project.run("./a.out") == "8 77 5 3"
    assert "return -byte;" in project.read("tests/stubs/link_stub.cpp")
    assert b"long long" not in b"".join(stored(project).values())


def test_clang_format_leaves_generated_headers_as_they_are(project):
    project.write({"a.c": f'#include "z.h"\n#include "b.h"\n{F}', "z.h": "", "b.h": ""})
    project.sync()
    headers = sorted((project.root / "tests/stubs").glob("*.h*"))
    assert project.run("clang-format", "--dry-run", "-Werror", *headers) == ""


def test_the_stub_of_a_deleted_source_goes_even_if_a_formatter_wrapped_its_path(project):
    source = "a long folder name/with several spaces in it/and a source.c"
    project.write({source: F, "z.c": F})
    header = project.sync(source).stub.header
    header.write_text(header.read_text().replace("/* clang-format off */\n", ""))
    project.run("clang-format", "-i", "--style={ColumnLimit: 40}", header)
    project.sync("z.c", prune=True)
    assert header.exists()
    (project.root / source).unlink()
    assert project.sync("z.c", prune=True).status == "removed"
    assert not header.exists()


@pytest.mark.parametrize(("source", "compiler"), [("a.c", "gcc"), ("a.cpp", "g++")])
def test_the_klee_prototype_agrees_with_klees_header(project, source, compiler):
    klee = """
        #include <stddef.h>
        #ifdef __cplusplus
        extern "C"
        #endif
        void klee_make_symbolic(void *addr, size_t nbytes, const char *name);
    """
    project.write({source: f'#include "klee.h"\n{F}', "klee.h": klee})
    stub = project.sync(source, compiler=compiler).stub.code
    assert project.run(compiler, "-DKLEE_MODE", "-Wall", "-Werror", "-fsyntax-only", stub) == ""
