"""No sync loses what a person wrote."""

import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

STUB, HEADER, SAVED = (f"tests/stubs/a_stub.{suffix}" for suffix in ("c", "h", "c.saved"))
F, G = "int f(int a) { return a; }\n", "int g(int b) { return b; }\n"
EDIT = 'return  a + helper("}");\t/* größe { */'
HELPER = "#include <string.h>\n// mine\nstatic int helper(const char *f) { return (int)strlen(f); }\n"


@pytest.fixture
def edited(project):
    project.write({"a.c": F + G})
    project.sync()
    project.edit(STUB, "return f_symbolic;", EDIT)
    project.edit(STUB, "int f_symbolic;", f"{HELPER}int f_symbolic = 5;")
    return project


def test_a_new_function_is_added_and_nothing_else_moves(edited):
    before = edited.read(STUB)
    edited.write({"a.c": "void h(void) {}\n" + G + F})
    edited.assert_stands_in()
    assert edited.read(STUB) == before + "\nvoid h(void) {\n    UTBOT_STUB(h);\n}\n"


def test_a_changed_signature_rewrites_that_function_alone(edited):
    before = edited.read(STUB)
    edited.write({"a.c": F + G.replace("int", "long")})
    edited.assert_stands_in()
    assert edited.read(STUB) == re.sub(r"int (g_symbolic|g\(|b\))", r"long \1", before)
    assert not (edited.root / SAVED).exists()


@pytest.mark.parametrize("interim", [G, F.replace("int a", "char a") + G, f"static {F}{G}"])
def test_a_displaced_edit_is_saved_reported_and_restored(edited, interim):
    edited.write({"a.c": interim})
    output = edited.command("-p", "build")
    assert "your edit of f " in output and SAVED in output
    assert EDIT in edited.read(SAVED) and EDIT not in edited.read(STUB)
    assert HELPER in edited.read(STUB)
    edited.write({"a.c": F + G})
    assert "f" in edited.assert_stands_in().restored
    assert EDIT in edited.read(STUB) and "int f_symbolic = 5;" in edited.read(STUB)
    assert not (edited.root / SAVED).exists()


def test_a_deleted_source_takes_its_stub_and_leaves_the_edits(edited):
    edited.write({"b.c": G, "c.c": F})
    edited.database(["b.c", "c.c"])
    edited.command("-p", "build")
    assert EDIT in edited.read(STUB), "a source that only another configuration builds keeps its stub"
    for name in "a.c", "c.c":
        (edited.root / name).unlink()
    edited.database(["b.c"])
    edited.command("-p", "build")
    names = {path.name for path in (edited.root / "tests/stubs").glob("?_stub*")}
    assert names == {"a_stub.c.saved", "b_stub.c", "b_stub.h"}
    assert EDIT in edited.read(SAVED) and HELPER in edited.read(SAVED)
    edited.write({"a.c": F + G})
    edited.assert_stands_in()
    assert EDIT in edited.read(STUB) and HELPER in edited.read(STUB)


@pytest.mark.parametrize("damage", ["{", "}", "/* open", "#if 1", "<<<<<<< HEAD", "int x"])
def test_a_stub_that_cannot_be_parsed_is_left_alone(edited, damage):
    edited.write({STUB: f"{edited.read(STUB)}{damage}\n".encode(), "a.c": G})
    before = edited.read(STUB), edited.read(HEADER)
    assert f"a_stub.c:{before[0].count(chr(10))}: " in edited.sync().error
    assert (edited.read(STUB), edited.read(HEADER)) == before


def test_a_file_that_is_not_a_stub_is_left_alone(project):
    project.write({"a.c": F, STUB: "int f(void) { return 4; }\n"})
    assert "did not write" in project.sync().error


def test_a_newer_format_is_refused(edited):
    edited.edit(HEADER, "format 2", "format 3")
    assert "newer" in edited.sync().error


@pytest.mark.parametrize("convert", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_fresh_clone_is_unchanged_and_keeps_its_edits(edited, new_project, convert):
    edited.run("git", "init", "-q")
    edited.run("git", "add", "a.c", "tests")
    names = edited.run("git", "ls-files").split()
    assert [name for name in names if "/utbot" not in name] == ["a.c", STUB, HEADER]
    clone = new_project()
    clone.write({name: convert(edited.read(name)).encode() for name in names})
    assert clone.sync(check=True).status == "unchanged"
    clone.write({"a.c": F + "long h(void) { return 1; }"})
    assert not clone.assert_stands_in().saved
    text = clone.read(STUB)
    assert EDIT in text and text == convert(text.removeprefix("\ufeff").replace("\r\n", "\n"))


def test_helpers_with_names_like_the_generated_ones_stay(project):
    project.write({"a.c": "void reset(void) {}\n" + F})
    project.sync()
    mine = "int reset_symbolic;\nvoid f_symbolic_set(int value) { f_symbolic = value; }\nint f(int);\n"
    project.write({STUB: project.read(STUB) + mine})
    assert project.sync().status == "unchanged"


def test_a_result_that_comes_and_goes_takes_its_variable_along(project):
    for source in "int f(void) { return 1; }", "void f(void) {}", "long f(void) { return 1; }":
        project.write({"a.c": source})
        assert not project.assert_stands_in().saved
        assert ("f_symbolic" in project.read(STUB)) == ("return" in source)


def test_a_lost_header_loses_no_edit(edited):
    (edited.root / HEADER).unlink()
    before = edited.read(STUB)
    edited.assert_stands_in()
    assert edited.read(STUB) == before


def test_a_reformatted_stub_is_not_rewritten(edited):
    edited.edit(STUB, "int g(int b) {", "int\ng( int b )\n{")
    assert edited.sync().status == "unchanged"


def test_a_function_that_moves_under_an_if_keeps_its_edit(edited):
    edited.write({"a.c": f"#ifdef DEBUG\n{F}#endif\n{G}"})
    assert not edited.sync(build="release").saved
    edited.assert_stands_in(flags=["-DDEBUG"], build="debug")
    assert EDIT in edited.read(STUB)


CONFIGURATIONS = {
    "conditions": """
        #ifdef BOARD_A
        #include "board_a.h"
        typedef struct { pin p; } only_a;
        only_a f(void) { only_a r = {1}; return r; }
        #else
        typedef long only_b;
        only_b f(void) { return 2; }
        int g(void) { return 3; }
        #endif
    """,
    "macro types": "#ifdef BOARD_A\n#define T int\n#else\n#define T long\n#endif\nT f(void) { return 1; }",
    "macro names": "#ifdef BOARD_A\n#define N f\n#else\n#define N g\n#endif\nint N(void) { return 1; }",
    "macro linkage": "#ifdef BOARD_A\n#define S\n#else\n#define S static\n#endif\nS int f() { return 1; }",
}


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("name", ["macro names", "macro linkage"])
def test_one_sync_of_each_configuration_leaves_neither_stale(project, name, order):
    project.write({"a.c": CONFIGURATIONS[name]})
    flags = {"a": ["-DBOARD_A"], "b": []}
    for build in order:
        project.sync(flags=flags[build], build=build)
    assert {project.sync(flags=flags[build], build=build, check=True).status for build in order} == {
        "unchanged"
    }


@pytest.mark.parametrize("first", ["a", "b"])
@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_two_configurations_share_a_stub(project, name, first):
    project.write({"a.c": CONFIGURATIONS[name], "board_a.h": "typedef int pin;"})
    flags = {"a": ["-DBOARD_A"], "b": []}
    for build in first, "a", "b":
        project.sync(flags=flags[build], build=build)
    project.edit(STUB, "return f_symbolic;", "return (f_symbolic);")
    before = project.read(STUB), project.read(HEADER)
    for build in "a", "b":
        project.assert_stands_in(flags=flags[build], build=build, compilers=["gcc"])
        shutil.rmtree(project.root / "tests/stubs/.cache")
    assert (project.read(STUB), project.read(HEADER)) == before


NAMES = st.sampled_from(["f", "g", "f_g"])
SIGNATURES = ["int {}(int a)", "void {}(void)", "char *{}(long a, ...)", "int (*{}(int a))(void)"]
CONDITIONS = ["", "#ifdef A", "#ifndef A"]
NOISE = st.sampled_from(['"}\\""', "'{'", "0 /* } */", "0 // {\n", "0\n#if 0\n{\n#endif\n", '"é"'])
STEPS = st.one_of(
    st.tuples(st.just("define"), NAMES, st.sampled_from(SIGNATURES), st.sampled_from(CONDITIONS)),
    st.tuples(st.just("remove"), NAMES),
    st.tuples(st.sampled_from(["edit", "edit", "helper"]), NAMES, NOISE),
    st.tuples(st.sampled_from(["sync", "sync", "clone"]), st.booleans()),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(STEPS, min_size=8, max_size=24))
def test_random_edits_changes_and_syncs_lose_nothing(new_project, steps):
    project = new_project()
    functions = dict.fromkeys(("f", "g", "f_g"), (SIGNATURES[0], ""))
    # Each edit, with the function and signature that it was made for.
    edits = {}

    def sync(with_a):
        blocks = (
            f"{condition or '#if 1'}\n{signature.format(name)} {{ for (;;); }}\n#endif\n"
            if condition
            else f"{signature.format(name)} {{ for (;;); }}\n"
            for name, (signature, condition) in functions.items()
        )
        project.write({"a.c": "".join(blocks)})
        assert not project.sync(flags=["-DA"] * with_a, build=f"build{with_a}").error
        stub = project.read(STUB)
        saved = project.read(SAVED) if (project.root / SAVED).exists() else ""
        skipped = CONDITIONS[2 if with_a else 1]
        live = {name: signature for name, (signature, condition) in functions.items() if condition != skipped}
        for text, (name, signature) in edits.items():
            assert (stub + saved).count(text) == 1
            assert text in stub or (name and live.get(name) != signature)
        return set(live)

    sync(True)
    for number, (action, subject, *rest) in enumerate(steps):
        stub = project.read(STUB)
        if action == "define":
            functions[subject] = tuple(rest)
        elif action == "remove":
            functions.pop(subject, None)
        elif action == "helper":
            text = (
                f"static inline void helper{number}(int {subject}) {{ (void){subject}; (void)({rest[0]}); }}"
            )
            project.write({STUB: f"{stub}{text}\n".encode()})
            edits[text] = "", ""
        elif action == "edit":
            for signature in SIGNATURES:
                if f"\n{(head := signature.format(subject))} {{\n" in stub:
                    text = f"(void)({rest[0]}); /* edit {number} */"
                    project.edit(STUB, f"\n{head} {{\n", f"\n{head} {{\n{text}\n")
                    edits[text] = subject, signature
        else:
            if action == "clone":
                shutil.rmtree(project.root / "tests/stubs/.cache")
            sync(subject)
    live = sync(False)
    assert {name for name in project.symbols(STUB) if "_symbolic" not in name} == live
