"""The wheel, installed outside the checkout."""

import os
import sys
import sysconfig

LISTS = """
    cmake_minimum_required(VERSION 3.22)
    project(p C)
    find_package(UTBotStubs REQUIRED)
    add_library(lib1 one.c)
    add_library(lib2 two.c)
    add_executable(t t.c)
    target_link_libraries(t PRIVATE lib2 lib1)
    utbot_add_stubs(t UNDER_TEST lib2)
    add_custom_command(TARGET t POST_BUILD COMMAND t)
"""


def test_find_package_from_an_installed_wheel(project):
    project.run(sys.executable, "-m", "venv", "--without-pip", "../env")
    env = project.root.parent / "env"
    python = env / "bin/python"
    pip = sys.executable, "-m", "pip", "--quiet"
    project.run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", "..", project.repository)
    project.run(*pip, "--python", python, "install", "--no-deps", *env.parent.glob("*.whl"))
    # Lends the dependencies, but not the editable install, whose .pth file is not followed from here.
    next(env.glob("lib/*/site-packages")).joinpath("lent.pth").write_text(sysconfig.get_path("purelib"))
    project.write(
        {
            "CMakeLists.txt": LISTS,
            "one.c": "int one(void) { return 1; }",
            "two.c": "int one(void);\nint two(void) { return one(); }",
            "t.c": "int two(void);\nint main(void) { return two(); }",
            "pyproject.toml": '[project]\nname = "p"\nversion = "1"',
        }
    )
    folders = os.environ["PATH"].split(os.pathsep)
    bare = {"PATH": os.pathsep.join(folder for folder in folders if not folder.startswith(sys.prefix))}
    active = {"PATH": f"{env / 'bin'}{os.pathsep}{bare['PATH']}"}

    package = project.run(env / "bin/understudy", "cmake-dir", env=bare).strip()
    assert package.startswith(str(env))
    project.run("cmake", "-B", "active", env=active)
    project.run("cmake", "-B", "named", f"-DUTBotStubs_DIR={package}", env=bare)
    for build in "active", "named":
        assert f"={env}/bin/understudy" in project.read(f"{build}/CMakeCache.txt")

    project.run(
        python, "-c", "from scikit_build_core.build import build_wheel; build_wheel('dist')", env=bare
    )
    assert "one_symbolic" in project.read("tests/stubs/one_stub.c")
