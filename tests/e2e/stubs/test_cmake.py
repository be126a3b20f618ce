"""utbot_add_stubs(), with real builds. Real functions return non-zero, so a 0 shows a stub."""

import shutil

import pytest

GENERATORS = pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
UNBUILDABLE = '__asm__("not an instruction");\n'


def returns(name, value, *calls):
    prototypes = "".join(f"int {call}(void);\n" for call in calls)
    return (
        f"{prototypes}int {name}(void) {{ return {' + '.join([str(value), *(f'{c}()' for c in calls)])}; }}\n"
    )


def prints(*calls, before="", setup=""):
    prototypes = "".join(f"int {call}(void);\n" for call in calls)
    body = "".join(f'printf("%ld ", (long){call}());' for call in calls)
    return f"#include <stdio.h>\n{before or prototypes}\nint main(void) {{ {setup} {body} return 0; }}\n"


@GENERATORS
def test_the_life_of_a_stub(project, generator):
    stub = "tests/stubs/one_stub.c"
    project.write(
        {
            "one.c": '#include "one.h"\n' + returns("one", "ONE"),
            "one.h": "#define ONE 1\n",
            "two.c": returns("two", 20, "one"),
            "t.c": prints("two", before='#include "one_stub.h"\nint two(void);', setup="one_symbolic = 5;"),
            "app.c": prints("two"),
        }
    )
    lists = """
        add_executable(t t.c)
        utbot_add_stubs(t UNDER_TEST lib2)
        target_link_libraries(t PRIVATE lib1 lib2)
        add_library(lib1 one.c)
        add_library(lib2 two.c)
        add_executable(app app.c)
        target_link_libraries(app PRIVATE lib2 lib1)
    """
    project.configure(lists, generator=generator)
    assert project.output_of("t") == "25 "
    assert not (project.root / "out/liblib1.a").exists()
    assert project.output_of("app") == "21 "
    assert "Syncing" not in project.build("t")

    project.edit(stub, "return one_symbolic;", "return one_symbolic + 1;")
    assert project.output_of("t") == "26 "
    project.edit("two.c", "20", "30")
    project.write({"one.h": "#define ONE 1\n#define MORE\n"})
    project.edit("one.c", "int one", "#ifdef MORE\nint more(void) { return 1; }\n#endif\nint one")
    assert project.output_of("t") == "36 "
    assert "more_symbolic" in project.read(stub)

    project.configure(lists, "-DUTBOT_USE_STUBS=OFF", generator=generator)
    assert project.output_of("t") == "31 "


@GENERATORS
def test_every_kind_of_library_and_link(project, generator):
    names = ["shared", "object", "lent", "deep", "picked", "unpicked", "embedded", "grouped", "wrapped"]
    project.write({f"libs/{name}.c": UNBUILDABLE + returns(name, 1) for name in names})
    project.write(
        {
            "libs/deep.c": '#include "private.h"\nFILE_TYPE deep(DIRECTORY_TYPE) { return 1; }',
            "libs/private/private.h": "",
            "libs/kept.c": returns("kept", 300, "deep"),
            "libs/unity.c": returns("unity", 4000),
            "libs/part.c": returns("part", 50000),
            "libs/start.s": "not an instruction",
            "libs/main.c": "int main(void) { return 9; }\n" + returns("beside_main", 1),
            "libs/core.c": "#include <math.h>\nvolatile double zero;\nint main(void) { return 8; }\n"
            + returns("core", "20 + (int)sin(zero)", "shared", "object", "lent", "picked", "kept", "part"),
            "libs/CMakeLists.txt": """
                add_compile_definitions(DIRECTORY_TYPE=void)
                set(CMAKE_C_VISIBILITY_PRESET hidden)
                find_package(Threads REQUIRED)
                add_library(deep STATIC deep.c main.c start.s)
                target_include_directories(deep PRIVATE private)
                set_source_files_properties(deep.c PROPERTIES COMPILE_DEFINITIONS FILE_TYPE=int)
                add_library(shared SHARED shared.c)
                target_link_libraries(shared PRIVATE deep)
                add_library(ns::shared ALIAS shared)
                foreach(name object embedded part)
                  add_library(${name} OBJECT ${name}.c)
                endforeach()
                foreach(name picked unpicked kept unity grouped wrapped)
                  add_library(${name} STATIC ${name}.c)
                endforeach()
                add_library(lent INTERFACE)
                target_sources(lent INTERFACE lent.c)
                target_compile_definitions(lent INTERFACE FROM_LENT)
                add_library(core SHARED core.c $<TARGET_OBJECTS:part>)
                target_link_libraries(core PUBLIC lent PRIVATE ns::shared object kept m Threads::Threads
                  $<IF:$<CONFIG:Debug>,picked,unpicked> $<$<CONFIG:Release>:unpicked>)
                add_library(ns::core ALIAS core)
            """,
            "t.c": "#ifdef FROM_LENT\n"
            + prints("core", "unity", "embedded", "beside_main", "grouped", "wrapped")
            + "#endif\n",
        }
    )
    lists = """
        add_executable(t t.c $<TARGET_OBJECTS:embedded>)
        add_library(wrapper INTERFACE IMPORTED)
        target_link_libraries(wrapper INTERFACE wrapped)
        target_link_libraries(t PRIVATE ns::core unity wrapper "$<BUILD_INTERFACE:grouped;m>")
        utbot_add_stubs(t UNDER_TEST ns::core KEEP kept)
        add_subdirectory(libs)
    """
    project.configure(lists, "-DCMAKE_BUILD_TYPE=Debug", generator=generator, languages="C ASM")
    assert project.output_of("t") == "50320 4000 0 0 0 0 "
    stubs = {path.name.removesuffix("_stub.c") for path in (project.root / "tests/stubs/libs").glob("*.c")}
    assert stubs == {*names, "main"} - {"unpicked"}


@GENERATORS
def test_generated_headers_and_sources(project, generator):
    project.write(
        {
            "lib/one.c": '#include "listed.h"\n#include "separate.h"\nLISTED one(SEPARATE) { return 1; }',
            "lib/listed.in": "#define LISTED int\n",
            "lib/separate.in": "#define SEPARATE void\n",
            "lib/made.in": returns("made", 1),
            "lib/CMakeLists.txt": """
                foreach(file listed.h separate.h made.c)
                  cmake_path(GET file STEM stem)
                  add_custom_command(OUTPUT ${file} DEPENDS ${stem}.in VERBATIM
                    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${stem}.in ${file})
                endforeach()
                add_custom_target(headers DEPENDS separate.h)
                add_library(lib1 one.c listed.h made.c)
                add_dependencies(lib1 headers)
                target_include_directories(lib1 PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
                add_library(lib2 ../two.c)
                target_link_libraries(lib2 PRIVATE lib1)
            """,
            "two.c": returns("two", 20, "one", "made"),
            "tests/t.c": prints("two"),
            "tests/CMakeLists.txt": """
                add_executable(t t.c)
                set_property(TARGET t PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
                target_link_libraries(t PRIVATE lib2)
                utbot_add_stubs(t UNDER_TEST lib2 STUBS_DIR fakes)
            """,
        }
    )
    project.configure("add_subdirectory(tests)\nadd_subdirectory(lib)", generator=generator)
    assert project.output_of("t") == "20 "
    assert "made_symbolic" in project.read("tests/fakes/_generated/lib/made_stub.c")
    project.write({"lib/listed.in": "#define LISTED signed char\n"})
    project.build("t")
    assert "signed char one(void)" in project.read("tests/fakes/lib/one_stub.c")


@GENERATORS
def test_a_header_from_a_tool_that_the_project_builds(project, generator):
    project.write(
        {
            "tool.c": '#include <stdio.h>\nint main(void) { puts("typedef int made;"); }',
            "one.c": '#include "made.h"\nmade one(void) { return 1; }',
            "two.c": returns("two", 20, "one"),
            "t.c": prints("two"),
        }
    )
    lists = """
        add_executable(tool tool.c)
        add_custom_command(OUTPUT made.h COMMAND tool > made.h)
        add_library(lib1 one.c made.h)
        target_include_directories(lib1 PRIVATE ${CMAKE_BINARY_DIR})
        add_library(lib2 two.c)
        add_executable(t t.c)
        target_link_libraries(t PRIVATE lib2 lib1)
        utbot_add_stubs(t UNDER_TEST lib2)
    """
    project.configure(lists, generator=generator)
    assert project.output_of("t") == "20 "


def test_firmware_built_as_one_target(project):
    project.write(
        {
            "logic.c": "int main(void) { return 9; }\n" + returns("logic", 20, "uart", "vendor", "delay"),
            "uart.c": 'int uart(void) { __asm__("cpsid i" ::: "r7"); return 1; }',
            "delay.S": "cpsid i",
            "inc/hal.h": "int uart(void);\nint vendor(void);\nint delay(void);\nint logic(void);",
            "t.c": prints(
                "logic",
                before='#include "hal_stub.h"\n#include "hal.h"',
                setup="uart_symbolic = 1; vendor_symbolic = 300; delay_symbolic = 4000;",
            ),
        }
    )
    lists = """
        add_library(blob STATIC IMPORTED)
        set_property(TARGET blob PROPERTY IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/for-arm.a)
        add_executable(firmware logic.c uart.c delay.S)
        target_include_directories(firmware PRIVATE inc)
        target_link_libraries(firmware PRIVATE blob)
        target_link_options(firmware PRIVATE -Tflash.ld)
        add_executable(t t.c)
        utbot_add_stubs(t UNDER_TEST logic.c HEADERS inc/hal.h REPLACE blob)
    """
    project.configure(lists, languages="C ASM")
    assert project.output_of("t") == "4321 "


def test_one_source_in_two_targets(project):
    project.write(
        {
            "port.c": """
                #ifdef WIDE
                long width(void) { return 64; }
                #else
                char width(void) { return 8; }
                #endif
                int NAME(void) { return 1; }
            """,
            "two.c": returns("two", 2),
            "wide.c": prints(
                "width", "big", before='#include "port_stub.h"', setup="width_symbolic = 1L << 40;"
            ),
            "narrow.c": prints(
                "width", "small", before='#include "port_stub.h"', setup="small_symbolic = 3;"
            ),
            "mixed.c": prints("big", "small", before="int big(void), small(void);"),
        }
    )
    project.configure("""
        add_library(a port.c)
        target_compile_definitions(a PRIVATE WIDE NAME=big)
        add_library(b port.c)
        target_compile_definitions(b PRIVATE NAME=small)
        add_library(two two.c)
        foreach(test wide narrow mixed)
          add_executable(${test} ${test}.c)
        endforeach()
        utbot_add_stubs(wide UNDER_TEST two REPLACE a)
        utbot_add_stubs(narrow UNDER_TEST two REPLACE b)
        utbot_add_stubs(mixed UNDER_TEST a REPLACE b)
    """)
    for _ in range(2):
        project.build("all")
        outputs = [project.run(f"out/{test}") for test in ("wide", "narrow", "mixed")]
        assert outputs == [f"{1 << 40} 0 ", "0 3 ", "1 0 "]


def test_a_strong_definition_beats_a_weak_one_as_in_the_real_link(project):
    project.write(
        {
            "a.c": "__attribute__((weak)) " + returns("hook", 1) + returns("core", 20, "hook"),
            "b.c": returns("hook", 2),
            "t.c": prints("core"),
        }
    )
    lists = """
        add_library(core OBJECT a.c b.c)
        add_executable(t t.c)
        target_link_libraries(t PRIVATE core)
        utbot_add_stubs(t UNDER_TEST core)
        add_executable(firmware a.c b.c)
        add_executable(u t.c)
        utbot_add_stubs(u UNDER_TEST a.c REPLACE firmware)
    """
    project.configure(lists)
    assert project.output_of("t") == "22 "
    assert project.output_of("u") == "20 "


def test_code_that_nothing_calls_is_linked_where_a_real_link_would(project):
    announce = '#include <stdio.h>\n__attribute__((constructor)) static void on(void) {{ puts("{}"); }}'
    project.write({f"{name}.c": announce.format(name) for name in ("loose", "whole", "lent", "archived")})
    project.write({"t.c": prints()})
    project.configure("""
        add_library(loose OBJECT loose.c)
        add_library(whole whole.c)
        add_library(archived archived.c)
        add_library(lent INTERFACE)
        target_sources(lent INTERFACE lent.c)
        add_executable(t t.c)
        target_link_libraries(t PRIVATE loose lent -Wl,--whole-archive whole -Wl,--no-whole-archive archived)
        utbot_add_stubs(t UNDER_TEST archived KEEP loose whole lent)
    """)
    assert sorted(project.output_of("t").split()) == ["lent", "loose", "whole"]


def test_multi_config_unity_precompiled_headers_and_clang(project):
    project.write(
        {
            "pch.h": "typedef int number;",
            "one.c": "number one(void) { return 1; }",
            "two.c": "#ifdef NDEBUG\n" + returns("two", 20, "one") + "#endif\n",
            "t.c": prints("two"),
        }
    )
    lists = """
        set(CMAKE_UNITY_BUILD ON)
        add_library(lib1 one.c)
        target_precompile_headers(lib1 PRIVATE pch.h)
        add_library(lib2 two.c)
        target_link_libraries(lib2 PRIVATE lib1)
        add_executable(t t.c)
        target_link_libraries(t PRIVATE lib2)
        utbot_add_stubs(t UNDER_TEST lib2)
    """
    project.configure(lists, "-DCMAKE_C_COMPILER=clang", generator="Ninja Multi-Config")
    project.run("cmake", "--build", "out", "--config", "Release", "--target", "t")
    assert project.run("out/Release/t") == "20 "


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("t UNDERTEST lib", "unknown arguments: UNDERTEST, lib"),
        ("t KEEP lib", "UNDER_TEST is required"),
        ("t UNDER_TEST lib KEEP", "KEEP needs a value"),
        ("nope UNDER_TEST lib", "nope is not an executable target"),
        ("t UNDER_TEST lbi", "UNDER_TEST lbi is not a target"),
        ("t UNDER_TEST other.c", "other.c is not a source of any target"),
        ("t UNDER_TEST lib REPLACE lib", "lib is given to REPLACE and to another keyword"),
        ("t UNDER_TEST lib HEADERS no.h", "HEADERS no.h is not an existing .h file"),
    ],
)
def test_wrong_arguments(project, call, message):
    project.write({"a.c": ""})
    lists = f"add_library(lib a.c)\nadd_executable(t a.c)\nutbot_add_stubs({call})"
    assert message in project.configure(lists, status=1)


def test_a_cpp_library_is_stubbed_or_kept(project):
    project.write(
        {
            "one.cpp": 'extern "C" int one(void) { return *new int(1); }',
            "two.c": returns("two", 20, "one"),
            "t.c": prints("two"),
        }
    )
    lists = """
        add_library(lib1 one.cpp)
        add_library(lib2 two.c)
        add_executable(t t.c)
        target_link_libraries(t PRIVATE lib2 lib1)
        utbot_add_stubs(t UNDER_TEST lib2 ${MORE})
    """
    project.configure(lists, languages="C CXX")
    assert project.output_of("t") == "20 "
    project.configure(lists, "-DMORE=KEEP;lib1", languages="C CXX")
    assert project.output_of("t") == "21 "


def test_the_example_passes_and_its_stubs_are_current(project):
    shutil.copytree(project.repository / "cmake_example", project.root, dirs_exist_ok=True)
    project.add_python_traps()  # CMake runs both of our build steps in this folder.
    package = project.run("understudy", "cmake-dir").strip()
    project.run("cmake", "-B", "out", "-G", "Ninja", f"-DUTBotStubs_DIR={package}")
    output = project.build("lib2_test", "utbot.lib2.thermostat_test")
    assert "updated" not in output and "created" not in output
    assert "[  PASSED  ] 6 tests" in project.run("out/lib2_test")
    assert "4 unchanged" in project.command("-p", "out", "--check")
    project.write({"main.c": "not C"})
    assert "3 unchanged" in project.command("-p", "out", "--check")
    assert "0 tests failed out of 2" in project.run("ctest", "--test-dir", "out")


@pytest.mark.parametrize("generator", ["Ninja Multi-Config", "Unix Makefiles"])
def test_check_asks_only_for_the_stubs_in_use(project, generator):
    project.write(
        {
            "dep.c": "#ifndef NDEBUG\n" + returns("dep", 1) + "#endif\n",
            "hal.h": "int hal(void);\n",
            "app.c": returns("app", 20, "dep", "hal"),
            "unity.c": returns("unity", 1),
            "unused.c": "not C",
            "t.c": prints("app"),
        }
    )
    lists = """
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        foreach(name dep app unity unused)
          add_library(${name} ${name}.c)
        endforeach()
        add_executable(t t.c)
        target_link_libraries(t PRIVATE app dep unity)
        utbot_add_stubs(t UNDER_TEST app HEADERS hal.h STUBS_DIR fakes)
    """
    project.configure(lists, generator=generator)
    assert "fakes: 2 stale" in project.command("-p", "out", "--check", status=1)
    project.build("t")
    assert project.command("-p", "out", "--check") == "Stubs in fakes: 2 unchanged\n"
    project.edit("hal.h", "(void)", "(int port)")
    assert "stale    fakes/hal_stub.c" in project.command("-p", "out", "--check", status=1)
    project.command("-p", "out", "--exclude", "unused.c")
    project.command("-p", "out", "--check")
