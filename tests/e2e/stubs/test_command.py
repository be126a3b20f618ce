"""`understudy stubs sync`: inputs, paths, staleness and refusals."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

STUB = "tests/stubs/a_stub.c"
F = "int f(void) { return 1; }\n"


def test_staleness_follows_content_headers_and_flags(project):
    project.write({"a.c": '#include "lib/t.h"\nT f(U a) { return a; }', "late/lib/t.h": "#define T int "})
    flags = ["-Iearly", "-Ilate", "-DU=int"]
    assert project.sync(flags=flags).status == "created"
    stub, header = project.root / STUB, project.root / "late/lib/t.h"
    written, times = stub.stat().st_mtime_ns, header.stat()

    project.edit("a.c", "return a", "return -a")
    assert project.sync(flags=flags).status == "unchanged"
    assert stub.stat().st_mtime_ns == written

    header.write_text("#define T long")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    project.sync(flags=flags)
    assert "long f(int a)" in project.read(STUB)

    flags[-1] = "-DU=char"
    project.sync(flags=flags)
    assert "long f(char a)" in project.read(STUB)

    project.write({"early/lib/t.h": "#define T short"})
    project.sync(flags=flags)
    assert "short f(char a)" in project.read(STUB) and "long f" not in project.read(STUB)

    stub.unlink()
    assert project.sync(flags=flags).status == "created"


def test_check_fails_on_stale_stubs_and_writes_nothing(project):
    project.write({"a.c": F})
    assert f"stale    {STUB}" in project.command("a.c", "--check", status=1)
    assert not (project.root / "tests").exists()
    project.command("a.c")
    assert "1 unchanged" in project.command("a.c", "--check")
    project.command("a.c", "--check", "--", "-Df=g", status=1)


def test_every_source_gets_its_own_path(project):
    sources = ["x/a.c", "y/a.c", "build/gen/a.c", "../sdk/a.c", "tests/a_test.c", "z.cpp"]
    project.write(dict.fromkeys(sources, F))
    project.database(sources)
    assert "z_stub.cpp" in project.command("-p", "build")
    stubs = project.root / "tests/stubs"
    folders = {str(path.parent.relative_to(stubs)) for path in stubs.rglob("*_stub.c")}
    assert folders == {"x", "y", "_generated/gen", "_external/__/sdk"}


def test_one_bad_source_does_not_stop_the_others(project):
    project.write({"a.c": F, "b.c": "oops b(void);"})
    project.database(["a.c", "b.c"])
    assert "1 of 2 stubs could not be synced" in project.command("-p", "build", status=2)
    assert "f_symbolic" in project.read(STUB)


def test_each_source_past_a_limit_is_named_and_the_others_are_synced(project):
    sources = {
        "chain.c": f"int g(int a) {{ return {'!' * 200_000}a; }}",
        "nest.c": f"int h(int a) {{ return {'(' * 300}a{')' * 300}; }}",
        "loop.c": '#include "loop.c"',
        "huge.c": "",
        "a.c": F,
    }
    project.write(sources)
    os.truncate(project.root / "huge.c", 129 << 20)
    project.database(sources)
    output = project.command("-p", "build", status=2)
    assert "chain.c: the parser crashed" in output
    assert "nest.c:1:279: bracket nesting level exceeded maximum of 256" in output
    assert "loop.c:1:10: #include nested too deeply" in output
    assert "huge.c is larger than 128 MB" in output
    assert "4 of 5 stubs could not be synced" in output
    assert "f_symbolic" in project.read(STUB)


def test_a_long_chain_of_types_is_copied_whole(project):
    chain = "".join(f"typedef struct {{ t{n} inner; }} t{n + 1};\n" for n in range(600))
    project.write({"a.c": f"typedef int t0;\n{chain}t600 f(t600 *a) {{ return *a; }}"})
    project.sync()
    assert "f" in project.symbols(STUB)


def test_syncs_at_the_same_time(project):
    project.write(
        {"a.c": "".join(f"#ifdef C{n}\nint f{n}(void) {{ return 1; }}\n#endif\n" for n in range(4))}
    )
    for n in range(4):
        project.database(["a.c"], [f"-DC{n}"], f"build{n}")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: project.command("-p", f"build{n}"), range(4)))
    assert {f"f{n}" for n in range(4)} < project.symbols(STUB, [f"-DC{n}" for n in range(4)])


def test_bear_and_the_swap_in_a_plain_makefile(project):
    page = (project.repository / "docs/cmake.md").read_text()
    rules = page.split("```make\n")[1].split("```")[0]
    project.write(
        {
            "lib1/a.c": F,
            "lib2/b.c": "int f(void);\nint g(void) { return f() + 1; }",
            "tests/lib2_test.c": '#include "lib1/a_stub.h"\n'
            "int g(void);\nint main(void) { f_symbolic = 6; return g(); }",
            "Makefile": f"all: lib1/a.o\n{rules}",
        }
    )
    project.run("bear", "--", "make")
    assert "1 created" in project.command("-p", ".")
    project.run("make", "lib2_test")
    project.run("./lib2_test", status=7)


def test_meson(project):
    project.write({"src/a.c": F, "meson.build": "project('p', 'c')\nlibrary('a', 'src/a.c')"})
    project.run("meson", "setup", "build")
    project.command("-p", "build")
    assert "f" in project.symbols("tests/stubs/src/a_stub.c")


@pytest.mark.parametrize(
    ("database", "arguments", "message"),
    [
        (None, [], "nothing to sync"),
        (None, ["-p", "."], "CMAKE_EXPORT_COMPILE_COMMANDS"),
        (None, ["b.c"], "b.c: no such file"),
        (None, ["a.c", "--compiler", "nocc"], "cannot find the compiler nocc"),
        (None, ["a.c", "--", "-fnonsense"], "-fnonsense"),
        ("[{", ["-p", "."], "not valid JSON"),
        ('[{"file": "a.c"}]', ["-p", "."], "entry 1 needs"),
        (
            '[{"directory": ".", "file": "a.c", "command": "cc \'"}]',
            ["-p", "."],
            "cannot read its compile command",
        ),
        ('[{"directory": ".", "file": "aa.c", "command": "cc"}]', ["-p", ".", "a.c"], "Did you mean"),
    ],
)
def test_bad_input(project, database, arguments, message):
    project.write({"a.c": F} | ({"compile_commands.json": database} if database else {}))
    assert message in project.command(*arguments, status=2)


def test_excluded_sources_are_neither_synced_nor_checked(project):
    sources = ["a.c", "third party/x/b.c", "gen[1].c", "c_test.c"]
    project.write(dict.fromkeys(sources, "not C") | {"a.c": F})
    project.database(sources)
    excluded = [f"--exclude={glob}" for glob in ("third party/", project.root / "gen[1].c", "*_test.c")]
    assert project.command("-p", "build", *excluded).endswith(": 1 created\n")
    output = project.command("-p", "build", "--check", *excluded, "--exclude", "typo")
    assert "1 unchanged" in output and "--exclude typo matches no source" in output


def test_a_source_is_stubbed_or_named_whatever_its_suffix(project):
    sources = ["UART.CPP", "b.cp", "sketch.ino", "start.S"]
    project.write(dict.fromkeys(sources, F))
    project.database(sources)
    output = project.command("-p", "build")
    assert "UART_stub.cpp" in output and "b_stub.cpp" in output and "sketch.ino has no stub" in output
