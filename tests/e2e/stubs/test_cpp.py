"""Stubs of C++ sources."""

import random
import shutil
from pathlib import Path

import pytest

STRICT = "-Wall", "-Wextra", "-Werror"
STUB, SAVED = "tests/stubs/a_stub.cpp", "tests/stubs/a_stub.cpp.saved"


def sync(project, *flags, build="build"):
    outcome = project.sync("a.cpp", flags, build, compiler="g++")
    assert not outcome.error, outcome.error
    return outcome


def strong_symbols(project, source, *flags, compiler="g++"):
    return {
        name
        for name in project.symbols(source, flags, compiler)
        if "(weak)" not in name and not name.startswith("_ZZ")
    }


def test_every_kind_of_definition(project):
    shutil.copytree(Path(__file__).parent / "cases/cpp-signatures", project.root, dirs_exist_ok=True)
    for _ in range(2):
        output = project.command("link.cpp", "--compiler", "g++")
        assert "link.cpp:52: net::twice<>(char) has no stub: it is a specialisation" in output
        assert "link.cpp:53: template long twice<long>(long) has no stub" in output
    stub = "tests/stubs/link_stub.cpp"
    project.run("clang++", *STRICT, "-std=c++11", "-fsyntax-only", stub)
    missing = strong_symbols(project, "link.cpp", "-w") - strong_symbols(project, stub, *STRICT)
    assert missing == {"_ZN3net2v25twiceIcEET_S2_"}
    project.run("g++", *STRICT, "-Itests/stubs", "use.cpp", "object.o")
    assert project.run("./a.out") == "done\n"
    assert "net_Link_where: its result has no default constructor" in project.run("./a.out", "x", status=None)
    shutil.rmtree(project.root / "tests/stubs/.cache")
    assert project.sync("link.cpp", compiler="g++").status == "unchanged"


CLASS = "struct A { A(int n); int f(int a) const; bool operator==(A &b); int n; static int k; %s };\n"
BODIES = (
    "A::A(int n) : n(n) {}\nint A::f(int a) const { return a; }\n"
    "bool A::operator==(A &b) { return 1; }\nint A::k = 1;\n"
)
EDITS = {"n(n)": "n{n + 1}", "return A_f_symbolic;": "return A_f_symbolic + 2;", "A::k = 1": "A::k(5)"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edits_survive_new_overloads_and_changed_signatures(project, newline):
    project.write({"a.cpp": CLASS % "" + BODIES})
    sync(project)
    project.edit(STUB, ": n()", ": n(n)")
    for old, new in EDITS.items():
        project.edit(STUB, old, new)
    project.edit(STUB, "    UTBOT_STUB(A_operator_eq);\n", "")
    helper = "namespace {\ninline int mine() { return 1; }\n}\n"
    project.write({STUB: (project.read(STUB) + helper).replace("\n", newline).encode()})

    overloaded = CLASS % "int f(char c);" + BODIES + "int A::f(char c) { return c; }\n"
    project.write({"a.cpp": overloaded})
    assert not sync(project).saved
    project.write({"a.cpp": overloaded.replace("A(int n)", "A(long n)")})
    assert sync(project).saved == ["A_ctor"] and "n{n + 1}" in project.read(SAVED)
    project.write({"a.cpp": overloaded})
    assert sync(project).restored == ["A_ctor"]

    test = """
        #include "tests/stubs/a_stub.hpp"
        extern "C" int printf(const char *, ...);
        int main() {
            A a(1);
            A_f_int_const_symbolic = 10;
            a == a;
            printf("%d %d %d %d %ld", a.n, a.f(0), a.f('c'), A::k, A_operator_eq_stub.calls);
        }
    """
    project.write({"t.cpp": test})
    project.run("g++", "t.cpp", STUB)
    assert project.run("./a.out") == "2 12 0 5 1" and "int mine()" in project.read(STUB)


def test_two_configurations_share_a_stub(project):
    project.write({"a.cpp": "#ifdef A\nint f(int a) { return a; }\n#else\nlong g() { return 1; }\n#endif\n"})
    sync(project, "-DA", build="a")
    project.edit(STUB, "return f_symbolic;", "return 3;")
    assert not sync(project, build="b").saved and "return 3;" in project.read(STUB)
    assert strong_symbols(project, STUB, "-DA") == {"_Z1fi"}
    assert strong_symbols(project, STUB) == {"_Z1gv"}


def test_random_overloads_get_distinct_names(project):
    types = (
        "int",
        "unsigned",
        "int *",
        "const int &",
        "int &&",
        "a::T",
        "b::T",
        "char (&)[2]",
        "void (*)(int)",
    )
    generator = random.Random(8)
    lists = {", ".join(generator.choices(types, k=generator.randrange(3))) for _ in range(60)}
    functions = "".join(f"int f({each}) {{ return 1; }}\n" for each in sorted(lists))
    project.write(
        {"a.cpp": f"namespace a {{ struct T {{}}; }}\nnamespace b {{ struct T {{}}; }}\n{functions}"}
    )
    sync(project)
    assert strong_symbols(project, STUB, *STRICT) == strong_symbols(project, "a.cpp")
    assert project.read(STUB).count("_symbolic;") == 2 * len(lists)


def test_cmake_links_cpp_stubs_or_the_real_code(project):
    project.write(
        {
            "bus.hpp": "struct Bus { virtual ~Bus(); virtual int read(); };",
            "bus.cpp": '#include "bus.hpp"\nBus::~Bus() {}\nint Bus::read() { return 1; }',
            "logic.cpp": '#include "bus.hpp"\nint poll() { Bus bus, *any = &bus; return 10 * any->read(); }',
            "t.cpp": """
                #include "bus_stub.hpp"
                #include <stdio.h>
                int poll();
                int main() {
                    Bus_read_symbolic = 4;
                    int got = poll();
                    printf("%d %ld", got, Bus_dtor_stub.calls);
                }
            """,
        }
    )
    lists = """
        add_library(bus bus.cpp)
        add_library(logic logic.cpp)
        add_executable(t t.cpp)
        target_link_libraries(t PRIVATE logic bus)
        utbot_add_stubs(t UNDER_TEST logic)
    """
    project.configure(lists, languages="CXX")
    assert project.output_of("t") == "40 1"
    project.configure(lists, "-DUTBOT_USE_STUBS=OFF", languages="CXX")
    assert project.output_of("t") == "10 0"


def test_a_symbol_that_real_code_also_defines_stops_the_build(project):
    shared = "int shared() { return 1; }\n"
    project.write({"a.cpp": shared + "void more() {}", "b.cpp": shared, "t.cpp": "int main() {}"})
    lists = """
        add_library(a a.cpp)
        add_library(b b.cpp)
        add_executable(t t.cpp)
        target_link_libraries(t PRIVATE b a)
        utbot_add_stubs(t UNDER_TEST b)
    """
    project.configure(lists, languages="CXX")
    assert "both define _Z6sharedv" in project.build("t", status=None)
    project.write(
        {
            "a.cpp": shared,
            "t.cpp": '#include "a_stub.hpp"\nint main() { return shared() - !shared_symbolic; }',
        }
    )
    assert project.output_of("t") == ""


MEMBERS = """
    struct Pin { explicit Pin(int) {} Pin(const Pin &) = delete; };
    struct Inherits : Pin { using Pin::Pin; };
    template <class K> struct Index { Index(K, int) {} Index(const Index &) = delete; };
    struct Templated { template <class T> Templated(T, int) {} Templated(const Templated &) = delete; };
    class Node { friend struct A; explicit Node(struct A *) {} Node(const Node &) = delete; };
    class Hidden { Hidden() {} public: Hidden(int) {} };
    struct Refers { int &target; };
    int number;
    struct A { A(); A(int); Inherits i; Index<int> x; Templated t; Node n; Hidden h; Refers r; };
    A::A() : i(1), x(1, 2), t('c', 2), n(this), h(1), r{number} {}
    A::A(int) : A() {}
    Index<char> global('c', 1);
    #define least(a) (a)
    int (least)(int a) { return a; }
    struct B { B(); int f(); Pin pins[1]; };
    B::B() : pins{Pin(1)} {}
    int B::f() { return 1; }
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_stub_compiles_or_sync_names_what_it_left_out(project, compiler):
    def unstubbed():
        (record,) = project.sync("a.cpp", ["-std=c++17"], compiler=compiler).records.values()
        return [line.partition("a.cpp:")[2].partition(" compile: ")[0] for line in record.unstubbed]

    def missing():
        real, stub = (strong_symbols(project, f, "-std=c++17", compiler=compiler) for f in ("a.cpp", STUB))
        return real - stub

    project.write({"a.cpp": MEMBERS})
    assert unstubbed() == ["17: B::B() has no stub: it would not"]
    assert missing() == {"_ZN1BC1Ev", "_ZN1BC2Ev"}
    project.write({STUB: project.read(STUB) + "B::B() : pins{Pin(7)} {}\n"})
    assert unstubbed() == [] and missing() == set()
    assert "pins{Pin(7)}" in project.read(STUB)
