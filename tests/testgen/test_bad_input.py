import shutil
import sys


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
    hard = """
        int hard(unsigned long a) {
            for (int i = 0; i < 40; i++) a = (a ^ a >> 31) * (a | 0x9E3779B97F4A7C15);
            if (a == 0x1234567890) return 1;
            return 0;
        }
    """
    project.write({"a.c": hard, "broken.c": "int f( {"})
    project.database(["a.c", "broken.c"], build="out")
    output = project.generate("a.c", "broken.c", "--seconds", "0.3", status=2)
    assert "broken.c does not compile" in output
    assert "time limit" in output
    assert project.expected("tests/a_test.cpp", "hard") == ["0"]


def test_without_the_extra_it_says_how_to_install_it(project):
    project.write({"a.c": "int f(void) { return 1; }"})
    project.database(["a.c"], build="out")
    script = "import sys; sys.modules['angr'] = None; import integrations.stubs.__main__"
    output = project.run(sys.executable, "-c", script, "tests", "a.c", "-p", "out", status=2)
    assert "pip install 'understudy[testgen]'" in output


def test_without_valgrind_it_says_how_to_install_it(project):
    project.write({"a.c": "int f(void) { return 1; }"})
    project.database(["a.c"], build="out")
    (project.root / "gcc").symlink_to(shutil.which("gcc"))
    command = sys.executable, "-m", "integrations.stubs", "tests", "a.c", "-p", "out"
    assert "apt install valgrind" in project.run(*command, status=2, env={"PATH": str(project.root)})
    assert not (project.root / "tests").exists()
