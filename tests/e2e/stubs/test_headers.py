"""Stubs from declarations: every declared function gets one, or is named."""

import shutil

import pytest

from core.stubs.render.header_records import is_edited

STRICT = ["-Wall", "-Wextra", "-Werror"]
FORTIFIED = ["-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"]

AWKWARD = """
    #include <stddef.h>
    #ifndef AWKWARD_H
    #define AWKWARD_H
    #ifdef __cplusplus
      extern "C" {
    #endif
    #define GETTER(name) int get_##name(void);
    GETTER(a)
    GETTER(b)
    #define renamed renamed_v2
    int renamed(void);
    int shadowed(int a);
    #define shadowed(a) ((a) + 1)
    int redirected(void);
    #define redirected get_a
    extern int counter;
    #define counter (*where())
    #ifndef HAVE_ONCE
    #define HAVE_ONCE
    int once(void);
    #endif
    #define TEMPORARY
    #ifdef TEMPORARY
    int temporary(void);
    #endif
    #undef TEMPORARY
    #ifndef FROM_LATER
    int before_later(void);
    #endif
    #include "later.h"
    #define X(name) void name(void);
    #include "list.def"
    extern __inline __attribute__((gnu_inline)) int inlined(void) { return 1; }
    static inline int real(void) { return 1; }
    struct opaque;
    struct opaque by_value(void);
    int alias(void) __asm__("get_a");
    #ifdef __cplusplus
      }
    #endif
    #endif
"""


def defined(project, stub, flags=(), compiler="gcc"):
    return {name for name in project.symbols(stub, [*STRICT, *flags], compiler) if "_symbolic" not in name}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_declared_function_has_a_stub_or_is_named(project, newline):
    project.write({"a.h": AWKWARD, "later.h": "#define FROM_LATER\n", "list.def": "X(listed)\n"})
    project.write({"a.h": project.read("a.h").replace("\n", newline).encode()})
    outcome = project.sync("a.h")
    expected = {"get_a", "get_b", "renamed_v2", "shadowed", "redirected", "counter", "once", "temporary"}
    for compiler in "gcc", "clang":
        found = defined(project, outcome.stub.code, compiler=compiler)
        assert found == {*expected, "before_later", "listed", "inlined"}
    assert not is_edited(outcome.stub.header.read_text(), "")
    (record,) = outcome.records.values()
    assert [line.partition("a.h:")[2] for line in record.unstubbed] == [
        "37: by_value has no stub: the type struct opaque is incomplete",
        "38: alias has no stub: it is the same symbol as get_a",
    ]


def test_a_branch_that_opens_a_brace_for_cpp_hides_nothing(project):
    opening, closing = (f"#ifdef __cplusplus\n{text}\n#endif\n" for text in ("namespace hal {", "}"))
    project.write({"a.h": f"{opening}int f(void);\n{closing}"})
    assert defined(project, project.sync("a.h").stub.code) == {"f"}


def test_a_macro_does_not_take_the_place_of_a_sources_function(project):
    source = """
        #ifdef __cplusplus
         extern "C" {
        #endif
        int early(int a) { return a; }
        #include "late.h"
        #define EMIT(name) extern inline int name(void);
        EMIT(emitted)
        #ifdef __cplusplus
         }
        #endif
    """
    late = "#define early(a) (a)\ntypedef int late;\ninline int emitted(void) { return 1; }\n"
    project.write({"a.c": source, "late.h": late})
    project.assert_stands_in()


def test_a_sources_function_is_stubbed_or_named_whatever_surrounds_it(project):
    source = """
        #define IMPLEMENTATION
        #include <single.h>
        int first(void) { return 1; }
        #include "table.h"
        #if HAVE_TABLE
        int look_up(void) { return table[0]; }
        #endif
        #pragma push_macro("BRIEF")
        #define BRIEF
        #pragma pop_macro("BRIEF")
        #ifndef BRIEF
        int popped(void) { return 1; }
        #endif
    """
    project.write(
        {
            "a.c": source,
            "sdk/single.h": "#ifdef IMPLEMENTATION\nint single(void) { return 1; }\n#endif\n",
            "table.h": "static const int table[] = {1};\n#define HAVE_TABLE 1\n",
            "b.cpp": "#define IMPLEMENTATION\n#include <single.h>\n",
            "c.c": "#ifdef __cplusplus\nnamespace n {\n#endif\nint f(void) { return 1; }\n",
        }
    )
    assert "single_symbolic" in project.assert_stands_in(flags=["-isystem", "sdk"]).stub.code.read_text()
    output = project.command("b.cpp", "c.c", "--", "-isystem", "sdk")
    assert "single.h:2: single() has no stub" in output
    assert "c.c: f has no stub: in c_stub.h, `#ifdef __cplusplus`" in output


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_c_librarys_inline_wrappers_hide_no_function(project, compiler):
    stub = project.sync("/usr/include/stdio.h", FORTIFIED, compiler=compiler).stub
    found = defined(project, stub.code, FORTIFIED, compiler)
    assert {"fopen64", "fread", "printf", "snprintf", "getchar"} <= found
    assert not {"stdout", "__fread_chk"} & found
    assert "#include <stdio.h>" in stub.header.read_text()


def test_a_system_headers_stub_is_the_same_in_every_checkout(project):
    header = "/usr/include/utime.h"
    assert project.sync(header).stub.code == project.root / "tests/stubs/_system/utime_stub.c"
    project.write({"a.c": ""})
    project.sync(prune=True)
    project.root = shutil.copytree(project.root, project.root.parent / "deeper/down")
    assert project.sync(header, check=True).status == "unchanged"


def test_a_system_headers_stub_stays_where_an_older_version_put_it(project):
    header, stubs = "/usr/include/utime.h", project.root / "tests/stubs"
    project.sync(header)
    project.edit("tests/stubs/_system/utime_stub.c", "return utime_symbolic;", "return 7;")
    older = shutil.move(stubs / "_system", stubs / "_external/__/__/usr/include")
    project.write({"tests/stubs/_external/__/include/utime_stub.c": "another project's"})
    code = project.sync(header).stub.code
    assert code == older / "utime_stub.c" and "return 7;" in code.read_text()
    assert defined(project, code) == {"utime"}
    assert not (stubs / "_system").exists()
    shutil.copytree(older, stubs / "_external/__/usr/include")
    assert "<utime.h> has several stubs" in project.command(header, status=2)


RTOS = {
    "rtos.h": '#pragma once\n#define WITH_JOBS\ntypedef int tick;\n#include "port/timer.h"\n',
    "port/timer.h": "#ifndef WITH_JOBS\n#error include rtos.h\n#endif\ntick now(void);\n",
    "job.h": "#ifdef WITH_JOBS\ntick job(void);\n#endif\n#ifdef ONLY_IN_TEST\nint spare(void);\n#endif\n",
    "alone.h": "#include <stdio.h>\ntypedef long tick;\nint alone(void);\n",
}


def test_the_command_reads_headers_in_order_and_stubs_an_umbrellas_parts(project):
    project.write(RTOS)
    project.command("rtos.h", "job.h", "alone.h")
    stubs = project.root / "tests/stubs"
    found = {path.name: defined(project, path) for path in stubs.rglob("*.c")}
    assert found == {
        "rtos_stub.c": set(),
        "timer_stub.c": {"now"},
        "job_stub.c": {"job"},
        "alone_stub.c": {"alone"},
    }
    assert "4 unchanged" in project.command("rtos.h", "job.h", "alone.h", "--check")
    assert "name them before it" in project.command("port/timer.h", status=2)


def test_headers_are_seen_as_the_code_under_test_sees_them(project):
    project.write(
        RTOS
        | {
            "pch.h": "struct frame { char bytes[WIDTH]; };\n",
            "forced.h": "#define FORCED\n",
            "sdk/chip.h": """
                #include "chip_bus.h"
                #include "util.h"
                #include "unity.h"
                #include "json.h"
                #if defined(FORCED) && !defined(ONLY_IN_TEST)
                int send(struct frame frame);
                #endif
            """,
            "sdk/chip_bus.h": "int bus(void);\nint by_hand(void);\nint hook(void);\n",
            "sdk/time.h": "#error this is not the system header\n",
            "inc/util.h": "int util(void);\n",
            "inc/unity.h": "int unity(void);\n",
            "inc/json.h": "int json(void);\nint puts(const char *text);\n",
            "util.c": "number util(void) { return 1; }\n",
            "util_pch.h": "typedef int number;\n",
            "unity.c": "int unity(void) { return 4; }\n",
            "json.c": "int json(void) { return 5; }\n",
            "app.h": '#include "rtos.h"\n#include "job.h"\n#include "sdk/chip.h"\n',
            "app.c": """
                #include <stdio.h>
                #include "app.h"
                __attribute__((weak)) int hook(void) { return 7; }
                void app(void) {
                    struct frame frame = {"abc"};
                    printf("%d %d %d %d %d ", now(), job(), send(frame), unity(), json());
                    printf("%d %d %d %d ", by_hand(), hook(), bus(), util());
                }
            """,
            "t.c": """
                #include <stdio.h>
                #include <time.h>
                #include "job_stub.h"
                #include "rtos_stub.h"
                #include "chip_stub.h"
                #include "util_stub.h"
                void app(void);
                int by_hand(void) { return 6; }
                int main(void) {
                    now_symbolic = 1, job_symbolic = 2, send_symbolic = 3;
                    bus_symbolic = 8, util_symbolic = 9 + spare_symbolic;
                    app();
                    puts(UTBOT_CALL(send, 0).frame.bytes);
                }
            """,
            "lib/CMakeLists.txt": """
                add_library(json STATIC IMPORTED)
                set_property(TARGET json PROPERTY IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/libjson.a)
                add_executable(t ../t.c)
                target_compile_definitions(t PRIVATE ONLY_IN_TEST)
                target_link_libraries(t PRIVATE app unity json)
                utbot_add_stubs(t UNDER_TEST app HEADERS ../rtos.h ../job.h ../sdk/chip.h)
            """,
        }
    )
    project.run("gcc", "-c", "json.c")
    project.run("ar", "qcs", "libjson.a", "json.o")
    project.configure("""
        add_compile_options(-Wall -Wextra -Werror)
        add_library(unity unity.c)
        add_library(util util.c)
        target_precompile_headers(util PRIVATE util_pch.h)
        add_library(app app.c)
        target_link_libraries(app PRIVATE util)
        target_include_directories(app SYSTEM PRIVATE inc)
        target_compile_definitions(app PRIVATE WIDTH=4)
        target_compile_options(app PRIVATE -include ${CMAKE_SOURCE_DIR}/forced.h)
        target_precompile_headers(app PRIVATE pch.h)
        add_subdirectory(lib)
    """)
    (warning,) = (line for line in project.build("t").splitlines() if "warning" in line)
    assert "json.h: the C library's puts will be called" in warning
    assert project.run("out/lib/t") == "1 2 3 4 5 6 7 8 9 abc\n"
    assert "no work to do" in project.build("t")
    assert "stale" not in project.command("-p", "out", "--check")


def test_a_header_is_read_after_what_its_source_puts_ahead_of_it(project):
    project.write(
        RTOS
        | {
            "opt.h": "#ifdef WANTED\nint opt(void);\n#endif\n",
            "app.c": """
                #define WANTED
                #include "rtos.h"
                #include "job.h"
                #include "opt.h"
                int app(void) { return now() + job() + opt(); }
            """,
            "t.c": """
                #include "timer_stub.h"
                #include "job_stub.h"
                #include "opt_stub.h"
                int app(void);
                int main(void) { now_symbolic = 1, job_symbolic = 20, opt_symbolic = 100; return app(); }
            """,
        }
    )
    project.configure("""
        add_library(app app.c)
        add_executable(t t.c)
        utbot_add_stubs(t UNDER_TEST app HEADERS job.h opt.h port/timer.h)
    """)
    project.build("t")
    project.run("out/t", status=121)
    assert "3 unchanged" in project.command("-p", "out", "--check")


def test_calls_to_the_c_library_reach_their_stubs_in_an_optimised_build(project):
    project.write(
        {
            "os.h": """
                #include <stdio.h>
                #include <unistd.h>
                ssize_t read(int fd, void *to, size_t size);
                int getchar(void);
                int fprintf(FILE *to, const char *format, ...);
            """,
            "c_only.h": "typedef int class;\n",
            "types.h": "typedef int word;\n",
            "hal.h": "word hal(void);\n",
            "more.cpp": 'extern "C" {\n#include "hal.h"\n}\nint more() { return hal(); }',
            "app.c": """
                #include "os.h"
                #include <sys/ioctl.h>
                int app(size_t size) {
                    char bytes[4];
                    fprintf(stdout, "real\\n");
                    return (int)read(-1, bytes, size) + getchar() + ioctl(-1, 0) + close(-1);
                }
            """,
            "t.cpp": """
                #include <time.h>
                #include "os_stub.h"
                #include "ioctl_stub.h"
                #include "hal_stub.h"
                extern "C" int app(size_t size);
                int more();
                int main() {
                    read_symbolic = 100, getchar_symbolic = 20, ioctl_symbolic = 4, hal_symbolic = 5000;
                    int result = app(time(nullptr) > 0) + more();
                    printf("%d %ld", result, fprintf_stub.calls);
                }
            """,
        }
    )
    lists = f"""
        add_compile_options({" ".join(STRICT + FORTIFIED)})
        add_library(app app.c)
        target_precompile_headers(app PRIVATE c_only.h)
        add_library(more more.cpp)
        target_precompile_headers(more PRIVATE <cstddef> types.h)
        add_executable(t t.cpp)
        target_link_libraries(t PRIVATE app more)
        find_file(IOCTL sys/ioctl.h PATHS /usr/include/${{CMAKE_LIBRARY_ARCHITECTURE}} REQUIRED)
        utbot_add_stubs(t UNDER_TEST app more HEADERS os.h hal.h ${{IOCTL}})
    """
    architecture = project.run("gcc", "-print-multiarch").strip()
    project.configure(lists, f"-DCMAKE_LIBRARY_ARCHITECTURE={architecture}", languages="C CXX")
    assert project.output_of("t") == "5123 1"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_private_folder_hides_no_system_header_from_the_test(project, compiler):
    project.write(
        {
            "c++ (own)/time.h": "#error this is not the system header\n",
            "c++ (own)/net/if.h": "#error this is not the system header\n",
            "c++ (own)/error.h": "#pragma once\ntypedef short fault;\n",
            "c++ (own)/search.h": "#pragma once\n#include_next <search.h>\ntypedef ENTRY *hit;\n",
            "c++ (own)/link.h": "#define LINK 1\n",
            "c++ (own)/port.h": "#define PORT 3\n",
            "mocks/link.h": "#define LINK 2\n",
            "public/glob.h": "#define GLOB 4\n",
            "dep.c": '#include "error.h"\n#include <search.h>\nfault dep(hit h) { return !h; }\n',
            "app.c": "short dep(void *);\nint app(void) { return dep(0); }\n",
            "t.c": """
                #include "error.h"
                #include "dep_stub.h"
                #include "link.h"
                #include <error.h>
                #include <glob.h>
                #include <net/if.h>
                #include <port.h>
                #include <stdio.h>
                #include <time.h>
                int app(void);
                int main(void) {
                    dep_symbolic = (fault)(time(0) > 0) + (int)error_message_count;
                    printf("%d %d %d %d %d", app(), LINK, PORT, GLOB, IF_NAMESIZE);
                }
            """,
        }
    )
    lists = """
        add_library(dep dep.c)
        target_include_directories(dep PRIVATE "$<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/c++ (own)>")
        add_library(app app.c)
        target_include_directories(app PUBLIC public)
        add_executable(t t.c)
        target_include_directories(t PRIVATE mocks)
        target_compile_options(t PRIVATE -Wall -Wextra -Werror -pedantic)
        target_link_libraries(t PRIVATE app dep)
        utbot_add_stubs(t UNDER_TEST app)
    """
    project.configure(lists, f"-DCMAKE_C_COMPILER={compiler}")
    assert project.output_of("t") == "1 2 3 4 16"
