"""Stubs record their calls and follow a script."""

import random
import re
import shutil
from pathlib import Path

import pytest

STUB = "tests/stubs/a_stub.c"
STRICT = "-Wall", "-Wextra", "-Werror"
HEADER = """
    #pragma once
    #include <stdarg.h>
    #include <stddef.h>
    typedef struct { const int id; } ticket;
    typedef unsigned char key[4];
    int receive(const int port, int *value, char text[8]);
    ticket issue(ticket old, key secret, int each(int));
    int format(const char *pattern, ...);
    void format_list(const char *pattern, va_list rest);
    void tick(void);
"""
SOURCE = """
    #include "a.h"
    int receive(const int port, int *value, char text[8]) { return 99; }
    ticket issue(ticket old, key secret, int each(int)) { return old; }
    int format(const char *pattern, ...) { return 99; }
    void format_list(const char *pattern, va_list rest) {}
    void tick(void) {}
"""
PRELUDE = """
    #include "a_stub.h"
    #include <assert.h>
    #include <stdio.h>
    #include <string.h>
"""


@pytest.fixture
def stubbed(project):
    project.write({"a.h": HEADER, "a.c": SOURCE})
    assert not project.sync().error
    return project


def run(project, test, *flags, compiler="gcc", language="c", status=0):
    project.write({"test.c": PRELUDE + test})
    project.run("gcc", *STRICT, *flags, "-c", STUB)
    project.run(compiler, *STRICT, *flags, "-Itests/stubs", "a_stub.o", "-x", language, "test.c")
    return project.run("./a.out", status=status)


@pytest.mark.parametrize(("compiler", "language"), [("gcc", "c"), ("clang", "c"), ("g++", "c++")])
def test_everything_that_a_test_can_ask(stubbed, compiler, language):
    stubbed.edit(STUB, "int receive_symbolic;", "int receive_symbolic = 5;")
    test = """
        static int first(const char *pattern, va_list rest) { return *pattern + va_arg(rest, int); }
        static int doubled(int port, int *value, char *text) { return 2 * port + !value + !text; }
        int main(void) {
            int value = 0, values[] = {10, 20};
            char text[8] = "";
            ticket old = {3};
            key secret = {0};
            UTBOT_RETURNS(receive, -1, -2);
            UTBOT_WRITES_EACH(receive, value, values);
            UTBOT_WRITES_BYTES(receive, text, "hi", 3);
            assert(receive(7, &value, text) == -1 && value == 10 && !strcmp(text, "hi"));
            tick();
            assert(receive(8, &value, NULL) == -2 && value == 20);
            value = 0;
            assert(receive(9, &value, NULL) == 5 && value == 20);
            assert(receive_stub.calls == 3 && UTBOT_CALL(receive, 0).port == 7);
            assert(UTBOT_CALL(receive, 0).text == text && UTBOT_LAST_CALL(receive).port == 9);
            assert(UTBOT_ORDER(receive, 0) == 0 && UTBOT_ORDER(tick, 0) == 1 && UTBOT_ORDER(receive, 1) == 2);

            UTBOT_RETURNS(issue, {4}, {6});
            UTBOT_WRITES(issue, secret, &"k"[0]);
            assert(issue(old, secret, NULL).id == 4 && issue(old, secret, NULL).id == 6 && *secret == 'k');
            assert(UTBOT_CALL(issue, 1).old.id == 3);
            format_stub.handler = first;
            receive_stub.handler = doubled;
            assert(format("a", 1) == 'b' && receive(21, &value, text) == 42 && receive_stub.calls == 4);

            receive_symbolic = 1;
            UTBOT_RETURNS(receive, 9);
            utbot_reset();
            value = 0;
            assert(!receive_stub.calls && !tick_stub.calls && !format("a", 1));
            assert(receive(1, &value, text) == 5 && !value && UTBOT_ORDER(format, 0) == 0);
            puts("done");
        }
    """
    assert run(stubbed, test, compiler=compiler, language=language) == "done\n"
    assert "alloc" not in stubbed.run("nm", "-u", "a_stub.o")


def test_overflow_is_counted_and_never_read_as_another_call(stubbed):
    test = """
        int main(int count, char **words) {
            for (int i = 0; i < 40; i++) receive(i, NULL, NULL);
            printf("%ld %d\\n", UTBOT_DROPPED(receive), UTBOT_CALL(receive, 8).port);
            if (count > 1 && *words[1] == 'q') for (;;) UTBOT_RETURNS(receive, 1);
            int *pointer = &count;
            if (count > 1 && *words[1] == 'p') UTBOT_WRITES_EACH(receive, value, pointer);
            return count > 1 ? UTBOT_CALL(receive, *words[1] == 'o' ? 7 : 40).port : 0;
        }
    """
    assert run(stubbed, test) == "8 8\n"
    assert "needs an array" in stubbed.run("./a.out", "pointer", status=None)
    for word, reason in ("old", "no longer in the history"), ("new", "not made"), ("queue", "too many"):
        assert reason in stubbed.run("./a.out", word, status=None)


def test_threads_lose_no_call_and_share_no_result(stubbed):
    test = """
        #include <pthread.h>
        static void *work(void *sum) {
            for (int i = 0; i < 5000; i++) *(long *)sum += receive(i, NULL, NULL);
            return NULL;
        }
        int main(void) {
            pthread_t threads[4];
            long sums[4] = {0};
            for (int i = 0; i < 30; i++) UTBOT_RETURNS(receive, 1 << i);
            for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &sums[i]);
            for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
            tick();
            long sum = sums[0] + sums[1] + sums[2] + sums[3];
            printf("%ld %ld %lx", receive_stub.calls, UTBOT_ORDER(tick, 0), sum);
        }
    """
    assert run(stubbed, test, "-pthread", "-fsanitize=thread") == "20000 20000 3fffffff"


def test_a_random_script_behaves_like_a_list(stubbed):
    generator, steps, waiting, ports = random.Random(8), [], [], []
    for _ in range(400):
        number, chance = generator.randrange(1, 1000), generator.random()
        if chance < 0.01:
            steps.append("utbot_reset();")
            waiting, ports = [], []
        elif chance < 0.25 and len(waiting) < 30:
            steps.append(f"UTBOT_RETURNS(receive, {number}, {-number});")
            waiting += [number, -number]
        else:
            steps.append(f"assert(receive({number}, 0, 0) == {waiting.pop(0) if waiting else 0});")
            ports.append(number)
            index = generator.randrange(max(len(ports) - 32, 0), len(ports))
            steps.append(f"assert(UTBOT_CALL(receive, {index}).port == {ports[index]});")
    test = f'int main(void) {{ {" ".join(steps)} printf("%ld", receive_stub.calls); }}'
    assert run(stubbed, test) == str(len(ports))


@pytest.mark.parametrize("edit", ["    return 7;", "    if (!value) return 7;\n    UTBOT_STUB(receive);"])
def test_the_managed_line_comes_back_to_the_top(stubbed, edit):
    stubbed.edit(STUB, "    UTBOT_STUB(receive);", edit)
    assert stubbed.sync().status == "updated"
    assert stubbed.read(STUB).count("UTBOT_STUB(receive)") == 1
    test = 'int main(void) { int got = receive(1, 0, 0); printf("%d %ld", got, receive_stub.calls); }'
    assert run(stubbed, test) == "7 1"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_stubs_of_the_first_format_migrate_with_their_edits(project, newline):
    shutil.copytree(Path(__file__).parent / "cases/format-1", project.root, dirs_exist_ok=True)
    project.write({STUB: project.read(STUB).replace("\n", newline).encode()})
    project.edit("a.c", "long shelved(", "int shelved(")
    outcome = project.assert_stands_in(flags=["-std=c89", "-pedantic"])
    assert (outcome.saved, outcome.restored) == ([], ["shelved"])
    assert "(void)a" not in project.read(STUB) and "/* mine { */" in project.read(STUB)
    test = """
        int main(void) {
            UTBOT_RETURNS(edited, 1);
            int scripted = edited(4), mine = edited(4), back = shelved(0), zero = plain(0);
            printf("%d %d %d %d %ld", scripted, mine, back, zero, edited_stub.calls + shelved_stub.calls);
        }
    """
    assert run(project, test) == "1 8 77 0 3"


def test_a_project_name_that_ends_in_stub_is_left_alone(project):
    project.write({"a.c": "int f(void) { return 1; }\nint f_stub(void) { return 2; }"})
    project.assert_stands_in()
    test = 'int main(void) { f(); f_stub(); printf("%ld %ld", f_stub_.calls, f_stub_stub.calls); }'
    assert run(project, test) == "1 1"


def test_a_processor_without_atomics_needs_no_library(stubbed):
    stubbed.run("arm-none-eabi-gcc", "-mcpu=cortex-m0", "-O2", "-ffreestanding", *STRICT, "-c", STUB)
    assert not {"atomic", "sync", "alloc"} & set(
        stubbed.run("nm", "-u", "a_stub.o").replace("_", " ").split()
    )


def test_check_notices_missing_support(stubbed):
    (stubbed.root / "tests/stubs/utbot.h").unlink()
    assert "utbot.h" in stubbed.command("-p", "build", "--check", status=1)


def test_the_snippets_of_the_manual(project):
    page = (project.repository / "docs/stubs-scripting.md").read_text()
    *_, retries = re.findall(r"```c\n(.*?)```", page, re.S)
    rows = re.findall(r"(?m)^\| .* \| (`.*`) \|$", page.partition("\n## ")[0])
    snippets = [code for row in rows for code in re.findall("`(.*?)`", row) if not code.startswith("#")]
    assert len(snippets) > 10
    statements = "".join(code if code.endswith(";") else f"(void)({code});" for code in snippets)
    example = project.repository / "cmake_example"
    shutil.copytree(example / "lib1", project.root, dirs_exist_ok=True)
    project.write({"a.c": "int receive(int port, int *value) { return 0; }\nvoid reply(void) {}"})
    project.command("a.c", "heater.c", "sensor.c")
    test = f"""
        #include "thermostat.h"
        #define TEST_ASSERT_EQUAL(a, b) assert((a) == (b))
        {retries}
        static int my_receive(int port, int *value) {{ return port + *value; }}
        int main(void) {{
            int number = 1, array[2] = {{2, 3}}, data[1] = {{4}};
            size_t size = sizeof data;
            setUp(), test_retries(), receive(1, &number), reply();
            {statements}
            return receive_stub.calls;
        }}
    """
    project.write({"test.c": PRELUDE + test})
    stubs = sorted((project.root / "tests/stubs").glob("*.c"))
    folders = "-I.", "-Itests/stubs", f"-I{example / 'lib2'}"
    project.run("gcc", *STRICT, *folders, "test.c", example / "lib2/thermostat.c", *stubs)
    project.run("./a.out")
