import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

HARD = """
    int hard(unsigned long a) {
        for (int i = 0; i < 40; i++) a = (a ^ a >> 31) * (a | 0x9E3779B97F4A7C15);
        if (a == 0x1234567890) return 1;
        return 0;
    }
"""


def test_mistakes_are_named_and_nothing_is_written(project):
    project.write({"a.c": "int twice(int a) { return a; }", "b.c": "int b;", "broken.c": "int f( {"})
    project.database(["a.c", "broken.c"], build="out")
    assert "Did you mean 'twice'?" in project.generate("a.c", "--function", "twise", status=2)
    assert "unknown source" in project.generate("b.c", status=2)
    assert "c.c: no such file" in project.generate("c.c", status=2)
    assert not (project.root / "tests").exists()
    project.write({"tests/a_test.cpp": "// by hand"})
    assert "written or edited by a person" in project.generate("a.c", status=2)
    assert project.read("tests/a_test.cpp") == "// by hand"


def test_a_broken_source_or_a_hard_function_does_not_stop_the_rest(project):
    project.write({"a.c": HARD, "broken.c": "int f( {"})
    project.database(["a.c", "broken.c"], build="out")
    output = project.generate("a.c", "broken.c", "--seconds", "0.3", status=2)
    assert "broken.c does not compile" in output
    assert "time limit" in output
    assert project.expected("tests/a_test.cpp", "hard") == ["0"]


def test_the_memory_limit_is_named_and_keeps_what_was_found(project):
    project.write({"a.c": HARD})
    project.database(["a.c"], build="out")
    project.add_python_traps()  # The solver, which alone reaches that limit, must not import them.
    assert "memory limit" in project.run("understudy", "stubs", "tests", "a.c", "-p", "out", "--memory", "64")
    assert project.expected("tests/a_test.cpp", "hard") == ["0"]


def session(leader):
    """The parent of each live process in it."""
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent, _, owner, *_ = status.read_text().rpartition(")")[2].split()
            if int(owner) == leader and state != "Z":
                parents[int(status.parent.name)] = int(parent)
    return parents


def is_solving(leader):
    """The solver is the one grandchild in the terminal's process group."""
    below = [pid for pid, parent in session(leader).items() if leader not in (pid, parent)]
    time.sleep(0.1)  # A program that has only just been forked is still in that group.
    with suppress(ProcessLookupError):
        return any(os.getpgid(pid) == leader for pid in below)


def test_an_interrupt_leaves_no_process_and_no_file(project):
    project.write({"a.c": HARD})
    project.database(["a.c"], build="out")
    command = sys.executable, "-m", "integrations.stubs", "tests", "a.c", "-p", "out", "--seconds", "60"
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, start_new_session=True) as child:
        deadline = time.monotonic() + 60
        while not is_solving(child.pid):
            assert child.poll() is None
            assert time.monotonic() < deadline
        os.killpg(child.pid, signal.SIGINT)
        assert child.communicate(timeout=10)[1] == b""
    assert child.returncode == 130
    deadline = time.monotonic() + 5
    while left := session(child.pid):
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
    assert not (project.root / "tests/a_test.cpp").exists()


def test_without_the_extra_it_says_how_to_install_it(project):
    project.write({"a.c": "int f(void) { return 1; }"})
    project.database(["a.c"], build="out")
    script = "import sys; sys.modules['angr'] = None; import integrations.stubs.__main__"
    output = project.run(sys.executable, "-c", script, "tests", "a.c", "-p", "out", status=2)
    assert "pip install '.[testgen]'" in output


def test_without_valgrind_it_says_how_to_install_it(project):
    project.write({"a.c": "int f(void) { return 1; }"})
    project.database(["a.c"], build="out")
    (project.root / "gcc").symlink_to(shutil.which("gcc"))
    command = sys.executable, "-m", "integrations.stubs", "tests", "a.c", "-p", "out"
    assert "apt install valgrind" in project.run(*command, status=2, env={"PATH": str(project.root)})
    assert not (project.root / "tests").exists()
