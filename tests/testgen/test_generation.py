"""The whole path, from a CMake project to passing GoogleTest programs."""

import re

CALC = """
    int double_max(int a, int b);
    char pointerToPointer(char x);
    static int same(char a, char b) { return a == b; }
    int calc_two_numbers_f(char a, char b) {
        if (same(pointerToPointer(a), b)) return 1;
        return 2;
    }
    int pick(int a, int b) {
        int result = double_max(a, b);
        if (result == a) return 1;
        if (a == 100 && b < 100) return 2;
        return 3;
    }
"""
LIBRARY = "int double_max(int a, int b) { return -5; }\nchar pointerToPointer(char x) { return x; }\n"
FILE = "tests/calc_test.cpp"


def calculator(project):
    project.write({"calc.c": b"\xef\xbb\xbf" + CALC.replace("\n", "\r\n").encode(), "lib.c": LIBRARY})
    project.set_up("add_library(calc calc.c)\nadd_library(lib lib.c)")


def test_the_example_of_the_spec_and_its_edited_stubs(project):
    calculator(project)
    assert re.search(r"calc_two_numbers_f +2 +0 +3/3 100% +2/2 100%", project.generate("calc.c"))
    assert 'extern "C" char pointerToPointer_symbolic;' in project.read(FILE)
    assert project.expected(FILE, "calc_two_numbers_f") == ["1", "2"]
    for test in project.tests(FILE, "calc_two_numbers_f"):
        assert re.findall("// (.*)", test) == [
            *("Initialize symbolic stubs", "Construct input", "Expected output"),
            *("Trigger the function", "Check results"),
        ]
        assert "int actual = calc_two_numbers_f(a, b);" in test
    assert {*project.expected(FILE, "pick")} == {"1", "2", "3"}

    stub, result = "tests/stubs/lib_stub.c", "return double_max_symbolic;"
    project.edit(stub, result, f"if (a == 100 && a > b) return 100;\n{result}")
    project.generate("calc.c", "--function", "pick")
    assert {*project.expected(FILE, "pick")} == {"1", "3"}
    assert project.expected(FILE, "calc_two_numbers_f") == ["1", "2"]

    project.edit(stub, f"if (a == 100 && a > b) return 100;\n{result}", "return a;")
    project.generate("calc.c", "--function", "pick")
    assert project.expected(FILE, "pick") == ["1"]
    assert "double_max_symbolic" not in project.read(FILE)
    project.build("all")
    assert "100% tests passed, 0 tests failed out of 1" in project.run("ctest", "--test-dir", "out")

    project.edit("calc.c", "return 2;\r\n    }\r\n    int pick", "return 7;\r\n    }\r\n    int pick")
    project.build("all")
    assert (
        "calc_two_numbers_f_test" in project.run("out/utbot.calc_test", status=None).split("listed below")[1]
    )


def test_real_definitions_and_edited_files(project):
    calculator(project)
    project.generate("calc.c", "--no-stubs")
    generated = project.read(FILE)
    assert "_symbolic" not in generated
    assert "int a = -5;" in "".join(project.tests(FILE, "pick"))
    assert not (project.root / "tests/stubs").exists()
    assert "generated without stubs" in project.generate("calc.c", "--function", "pick", status=2)

    project.write({FILE: generated + "// mine\n"})
    assert "edited by a person" in project.generate("calc.c", "--no-stubs", status=2)
    assert project.read(FILE).endswith("// mine\n")
    project.generate("calc.c", "--no-stubs", "--force", "-j", "1")
    assert project.read(f"{FILE}.saved").endswith("// mine\n")
    assert project.read(FILE) == generated
    project.assert_pass("calc_test")


def test_every_kind_of_input_and_result(project):
    project.copy("shapes")
    project.set_up("add_library(shapes shapes.c)\nadd_library(hardware hardware.c)")
    output, file = project.generate("shapes.c"), "tests/shapes_test.cpp"
    assert re.search(r"Total .* 100% .* 100%", output), output
    wanted = {
        "unlocks": f"read_register_symbolic = {(0xDEADBEEF - 3) * pow(7, -1, 2**32) % 2**32:#x}u;",
        "is_ours": f"frame.magic = {0x12345678 * pow(3, -1, 2**32) % 2**32 ^ 0x5A5A5A5A:#x}u;",
        "heard_ours": f"read_frame_symbolic.magic = {0xCAFEF00D * pow(5, -1, 2**32) % 2**32:#x}u;",
        "second_is_ours": "list.next = &list_next;",
        "faster": "enum mode expected = FAST;",
        "clamp": "EXPECT_DOUBLE_EQ(expected, actual);",
        "unpack": "wire.both = 513;",
        "moved": "expected.level = -3;",
        "split": "EXPECT_EQ(9, ones[1]);",
        "greeting": "EXPECT_STREQ(expected, actual);",
        "skip_dash": "EXPECT_EQ((void *)((char *)text + 1), (void *)actual);",
        "label": 'EXPECT_STREQ("ok", out);',
        "apply": "_symbolic = 77;",
        "look_up": ".value = 8;",
        "count": "EXPECT_EQ(41, calls);",
        "next_ticket": "int expected = 2;",
        "new": "int actual = new_(class_);",
        "first_byte": '= "#";',
        "release": "UTBOT_ON_HEAP",
        "make": "actual->value);",
    }
    for function, text in wanted.items():
        assert text in "".join(project.tests(file, function)), function
    project.assert_pass("shapes_test")

    first = project.read(file)
    project.generate("shapes.c", *(f"--function={name}" for name in list(wanted)[:4]))
    assert project.read(file) == first


def test_nothing_reaches_the_outside_world_or_rests_on_luck(project, tmp_path):
    canary, file = tmp_path / "canary", "tests/hazards_test.cpp"
    canary.write_text("alive")
    project.copy("hazards")
    project.set_up(f'add_compile_definitions(CANARY="{canary}")\nadd_library(hazards hazards.c sibling.c)')
    output = project.generate("hazards.c", "--seconds", "1")
    project.assert_pass("hazards_test")
    errors = project.run("out/utbot.hazards_test", "--gtest_filter=error.*", status=None)
    assert canary.read_text() == "alive"
    for function in (
        "wipe",
        "wipe_indirectly",
        "wipe_by_shell",
        "wipe_by_pointer",
        "overwrite",
        "stop_self",
        "now",
    ):
        assert "_symbolic = " in "".join(project.tests(file, function)), function
    assert "1" in project.expected(file, "wipe")

    causes = {
        "divide": "division by zero",
        "insist": "Assertion `a != 42' failed",
        "peek": "heap-buffer-overflow",
    }
    for function, cause in causes.items():
        assert re.search(rf"error\.{function}_test_\d: .*{cause}", output)
        assert cause in "".join(project.tests(file, function, "error"))
        assert project.tests(file, function)
    assert "[  FAILED  ] error.insist" in errors
    assert "ExitedWithCode(3)" in "".join(project.tests(file, "leave"))
    assert "(Disabled)" in project.run("ctest", "--test-dir", "out")

    reasons = {
        "wipe_in_assembly": "system call",
        "total": "variable number",
        **dict.fromkeys(["where", "unset", "unset_twins", "branch_on_unset"], "uninitialised memory"),
        **dict.fromkeys(["rare_branch", "rare_result", "rare_exit"], "uninitialised memory"),
        **dict.fromkeys(["spin", "hog"], "too much time or memory"),
    }
    for function, reason in reasons.items():
        assert re.search(f"not handled: {function}: .*{reason}", output), function
        assert not project.tests(file, function)
    (partly_unset,) = project.tests(file, "rare_field")
    assert re.findall(r"EXPECT_EQ\(.*\.(\w+)\);", partly_unset) == ["known"]
    (read,) = project.tests(file, "short_read")
    assert int(re.search(r"char \w+\[(\d+)\]", read)[1]) > 16


def test_sequences_appear_only_where_one_value_cannot_do(project):
    source = """
        int poll(void), outside(void);
        int rises(void) { int first = poll(); if (poll() == (first ^ 0x5a5a)) return 1; return 0; }
        int retries(void) { if (outside() == 0) return 1; if (outside() == 0) return 2; return 3; }
        int once(void) { if (poll() > 5) return 1; return 0; }
    """
    project.write({"calc.c": source, "lib.c": "int poll(void) { return 1; }"})
    project.set_up("add_library(calc calc.c)\nadd_library(lib lib.c)")
    project.generate("calc.c")
    assert project.expected(FILE, "rises") == ["0", "1"]
    assert project.expected(FILE, "retries") == ["1", "2", "3"]
    for function, count in ("rises", 1), ("retries", 1), ("once", 0):
        assert sum("_sequence" in test for test in project.tests(FILE, function)) == count
    project.assert_pass("calc_test")
