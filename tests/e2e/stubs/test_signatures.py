"""Whatever a source defines, its stub defines too, and compiles."""

import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"

SOURCES = {
    "local types": """
        #define COUNT 4
        #define PRIVATE 1
        enum { WIDTH = COUNT * 2 };
        struct node;
        typedef struct node *link;
        typedef struct { char bytes[WIDTH]; } block;
        struct node { link next; block data; };
        typedef union { int whole; } unrelated;
        static unrelated spare;
        link first(struct node from) { return spare.whole ? from.next : 0; }
        char buffer[WIDTH + PRIVATE];
    """,
    "types defined with their variable": """
        struct { int a; } settings, *current;
        struct named { int b; } one = {1};
        static struct hidden { int c; } secret;
        enum color { RED } shade;
        struct hidden reveal(void) { return secret; }
        struct __attribute__((packed)) { char a; int b; } tight;
    """,
    "globals": """
        int tentative, second = 2;
        int tentative;
        extern int elsewhere;
        extern const int limit;
        const int limit = 10;
        static int one(void) { return 1; }
        int (*const table[])(void) = {one, one};
        const char *const names[] = {"a;b", "}"};
        volatile unsigned char port;
        _Atomic(int) counter;
        extern _Alignas(64) char line[];
        _Alignas(64) char line[64];
        char text[] = "/* not a comment */";
    """,
    "qualified results": """
        typedef const int fixed;
        typedef struct { struct { const char tag[2]; } inner[2]; } deep;
        #pragma GCC diagnostic ignored "-Wignored-qualifiers"
        deep make(void) { deep d = {0}; return d; }
        volatile int *const *reg(fixed f) { return 0; }
        __typeof__(1L) wide(__typeof__(int *) p) { return *p; }
        _Complex double z(void) { return 0; }
        _Bool flag(void) { return 1; }
    """,
    "old style": """
        int f() { return 1; }
        int g(c, x) char c; float x; { return c + x; }
        h(void) { return undeclared(); }
    """,
    "conditions inside declarations": """
        #ifdef __cplusplus
        extern "C" {
        #endif
        #define LEVEL 2
        #define AT_LEAST(n) (LEVEL >= (n))
        typedef struct {
        #if AT_LEAST(2)
            long wide;
        #else
            char narrow;
        #endif
        } state; // a comment with {
        #if AT_LEAST(1)
        state f(
        #ifdef MORE
            int more,
        #endif
            int a) { state s = {a}; return s; }
        #elif AT_LEAST(0)
        #error no
        #endif
        #undef LEVEL
        #define twice(x) (2 * (x))
        #undef twice
        int twice(int x) { return x; }
        #ifdef __cplusplus
        }
        #endif
    """,
    "macro-made": """
        #define GETTER(name) int get_##name(void) { return 1; }
        #define BOX(name) typedef struct { int v; } name
        GETTER(a)
        GETTER(b)

        BOX(box);
        GETTER(c) box open(void) { box b = {1}; return b; }
    """,
    "weak and aliases": """
        void fallback(void) { for (;;); }
        void irq(void) __attribute__((weak, alias("fallback")));
        __attribute__((weak)) int hook(void) { return 0; }
        void late(void) __attribute__((weak));
        void late(void) {}
        void tick(void);
        #pragma weak tick = fallback
        int renamed(void) __asm__("other_name");
        int renamed(void) { return 1; }
        __attribute__((noreturn)) void halt(void) { for (;;); }
        __attribute__((deprecated)) int old(void) { return 0; }
    """,
    "branches that share a body": """
        #ifdef WIDE
        long f(long a) {
        #else
        int f(int a) {
        #endif
        #if 0
            if (a) { it's not code
        #endif
            return a;
        }
        #ifdef __GNUC__
        __attribute__((cold))
        #endif
        int g(void) { return '}'; }
    """,
    "a taken name": "int make(void) { return 1; }\nint make_symbolic(int a) { return a; }",
    "a library function": "#include <stddef.h>\nsize_t strlen(const char *s) { return *s; }",
    "non-ASCII names": "int größe(int länge) { return länge; }",
    "main": "int main(int argc, char **argv) { return argc + !argv; }\nint helper(void) { return 1; }",
    "nothing": "static int unused(void) { return 1; }",
}


@pytest.mark.parametrize("extra", [[], ["-DAWKWARD_EXTRA"]])
def test_awkward_signatures(project, extra):
    shutil.copytree(CASES / "c-signatures", project.root, dirs_exist_ok=True)
    outcome = project.assert_stands_in("awkward.c", ["-std=gnu11", *extra])
    project.run("clang", "-DKLEE_MODE", "-Wall", "-Wextra", "-Werror", "-emit-llvm", "-c", outcome.stub.code)
    assert (project.root / "awkward_stub.bc").read_bytes().startswith(b"BC")


@pytest.mark.parametrize("name", SOURCES)
def test_shapes(project, name):
    project.write({"a.c": SOURCES[name]})
    project.assert_stands_in(flags=["-std=gnu11"])


def test_the_stub_has_the_form_of_the_spec(project):
    project.write(
        {"lib/dependent_functions.c": "int double_max(int a, int b) { return 2 * (a > b ? a : b); }"}
    )
    project.sync("lib/dependent_functions.c")
    stamp, rest = project.read("tests/stubs/lib/dependent_functions_stub.c").split("\n", 1)
    assert stamp.startswith("// ") and len(stamp[3:]) == 19 and stamp[3:].isdigit()
    assert rest == (CASES / "double_max.expected").read_text()


def test_definitions_from_included_files(project):
    project.write(
        {
            "a.h": "inline int twice(int x) { return 2 * x; }\ninline int never(void) { return 1; }",
            "part.c": "typedef int part_t;\npart_t part(void) { return 1; }",
            "tables.h": "static int local[1];\nconst int shared[2] = {1, 2};",
            "single.h": """
                #ifndef SINGLE_H
                #define SINGLE_H
                typedef int single_t;
                single_t single(void);
                #endif
                #ifdef SINGLE_IMPLEMENTATION
                single_t single(void) { return 1; }
                #endif
            """,
            "list.def": "X(1) X(2)",
            "a.c": """
                #include "a.h"
                #define SINGLE_IMPLEMENTATION
                #include "single.h"
                #include "part.c"
                extern inline int twice(int x);
                #include "tables.h"
                #define X(n) n,
                int list[] = {
                #include "list.def"
                };
                #undef X
                #define X(n) CODE_##n,
                typedef enum {
                #include "list.def"
                } code;
                #undef X
                code last(void) { return CODE_2; }
            """,
        }
    )
    project.assert_stands_in()


def test_c89(project):
    project.write({"a.c": "struct s { int a; };\nconst int k = 1;\nstruct s f(struct s a) { return a; }"})
    flags = ["-std=c89", "-pedantic", "-Wmissing-prototypes", "-Wstrict-prototypes", "-Wredundant-decls"]
    outcome = project.assert_stands_in(flags=flags)
    for compiler in "gcc", "clang":
        assert "f" in project.symbols(
            outcome.stub.code, [*flags, "-Wall", "-Werror", "-DKLEE_MODE"], compiler
        )


@pytest.mark.parametrize(("compiler", "language"), [("gcc", "c"), ("g++", "c++"), ("clang++", "c++")])
def test_a_test_sets_every_kind_of_result(project, compiler, language):
    project.write(
        {
            "a.h": """
                #pragma once
                #include <stdbool.h>
                typedef struct { const int id; } ticket;
                ticket issue(void);
                const char *name(void);
                int (*pick(void))(int);
                bool ready(void);
            """,
            "a.c": """
                #define _GNU_SOURCE
                #include "a.h"
                #define abs private macro
                struct pair { _Bool a; int b; };
                ticket issue(void) { ticket t = {1}; return t; }
                const char *name(void) { return "real"; }
                int (*pick(void))(int) { return 0; }
                bool ready(void) { return false; }
                struct pair both(void) { struct pair p = {1, 1}; return p; }
                int c_only(int new, char *restrict out, int n, int grid[n][n]) { return 1; }
            """,
            "test.c": """
                #include "tests/stubs/a_stub.h"
                #include "a.h"
                #include <stdio.h>
                #include <stdlib.h>
                int main(void) {
                    ticket t = {7};
                    issue_symbolic_set(t);
                    name_symbolic = "stub";
                    pick_symbolic = abs;
                    ready_symbolic = true;
                    both_symbolic.b = c_only_symbolic = 9;
                    printf("%d %s %d %d %d", issue().id, name(), pick()(-8), ready(), both().b);
                }
            """,
        }
    )
    project.symbols(project.sync().stub.code)
    project.run(compiler, "-Wall", "-Wextra", "-Werror", "object.o", "-x", language, "test.c")
    assert project.run("./a.out") == "7 stub 8 1 9"


def test_the_real_compilers_macros_and_flags_apply(project):
    project.write(
        {
            "forced.h": "typedef int forced;",
            "flags.rsp": '-DFROM_FILE "-I inc dir"',
            " inc dir/b.h": "",
            "a.c": """
                #include <math.h>
                #include <stdatomic.h>
                #include <string.h>
                #include "b.h"
                #if __GNUC__ >= 8 && !defined(__clang__) && defined(__OPTIMIZE__) && FROM_FILE
                forced modern(atomic_int *n) { int inner(void) { return atomic_load(n); } return inner(); }
                #endif
            """,
        }
    )
    flags = ["-O2", "-fipa-pta", "-fconserve-stack", "-Wlogical-op", "-include", "forced.h", "@flags.rsp"]
    project.assert_stands_in(flags=[*flags, "-D_GNU_SOURCE", "-Wp,-D_FORTIFY_SOURCE=2"], compilers=["gcc"])
    assert "forced modern(atomic_int *n)" in project.read("tests/stubs/a_stub.c")


FIRMWARE = """
    #include <stdint.h>
    _Static_assert(sizeof(void *) == 4, "a 32-bit target");
    #ifdef __ARM_ARCH_7EM__
    uint32_t mask(void) { uint32_t r; __asm volatile("mrs %0, primask" : "=r"(r) :: "r7"); return r; }
    #endif
"""
CORTEX = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-O1", "-ffreestanding"]


def test_a_cross_compiler(project):
    project.write({"a.c": FIRMWARE})
    project.assert_stands_in(flags=CORTEX, compilers=["arm-none-eabi-gcc"])
    assert "uint32_t mask(void)" in project.read("tests/stubs/a_stub.c")


def test_a_cross_compiler_that_is_not_installed(project):
    project.write({"a.c": FIRMWARE})
    outcome = project.sync(flags=[*CORTEX, "--specs=nano.specs"], compiler="/opt/none/arm-none-eabi-gcc")
    assert "not installed" in outcome.warnings[0]
    assert "uint32_t mask(void)" in project.read("tests/stubs/a_stub.c")


@pytest.mark.parametrize(
    ("source", "diagnostic"),
    [
        ('#include "absent.h"\nint f(void) { return 1; }', "absent.h: No such file"),
        ("\nmystery f(void) { return 1; }", "a.c:2:1: error: unknown type name"),
        ("int f(void) { return nowhere; }", "undeclared"),
    ],
)
def test_errors_give_the_compilers_diagnostic_and_no_stub(project, source, diagnostic):
    project.write({"a.c": source})
    assert diagnostic in project.sync().error
    assert not list(project.root.rglob("a_stub.*"))


def test_a_type_that_only_gcc_knows_is_not_guessed(project):
    project.write({"a.c": "_Decimal64 f(void) { return 0; }"})
    assert "libclang cannot read" in project.sync().error


def test_stubs_from_a_header(project):
    project.write(
        {
            "vendor.h": """
                #ifndef VENDOR_H
                #define VENDOR_H
                #include <stdio.h>
                extern int errors;
                extern char heap_start[];
                int send(const char *, unsigned);
                static inline int wrapper(void) { return send("", 0); }
                #ifdef EXTRA
                void extra(void);
                #endif
                #endif
            """
        }
    )
    stub = project.sync("vendor.h", ["-DEXTRA"]).stub.code
    expected = {"errors", "heap_start", "send", "send_symbolic"}
    assert project.symbols(stub, ["-Wall", "-Wextra", "-Werror"]) == expected
    assert project.symbols(stub, ["-DEXTRA"]) == {*expected, "extra"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"/* Größe */\n{text}".encode("latin-1"),
    ],
    ids=["crlf", "cr", "bom", "latin-1"],
)
def test_sources_as_people_save_them(project, saved):
    text = (
        "#include <stddef.h>\n#define N \\\n  2\ntypedef struct {\n  int a[N];\n} t;\n"
        "#if N\nt *f(void) { return NULL; }\n#endif\n"
    )
    project.write({"a.c": text})
    project.sync()
    project.write({"a.c": saved(text)})
    assert project.sync().status == "unchanged"
