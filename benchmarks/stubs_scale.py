"""Measures how stub syncs and a CMake build grow with the number of C files, on generated projects.

Usage: python benchmarks/stubs_scale.py [FILES ...]    (default: 200 2000)
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from core.support.workers import usable_cores

UNDERSTUDY = Path(sys.executable).parent / "understudy"
PACKAGE = Path(__file__).resolve().parents[1] / "cmake"
FILES_PER_LIBRARY, LIBRARIES_PER_TEST = 20, 5


def write_project(root: Path, count: int) -> None:
    """Every header is in one folder. One test stubs all libraries but one, and small tests stub one each."""
    texts, libraries = {}, [f"lib{n}" for n in range(count // FILES_PER_LIBRARY)]
    lists = ["cmake_minimum_required(VERSION 3.22)", "project(scale C)", "find_package(UTBotStubs REQUIRED)"]
    lists += ["include_directories(include)", *(f"add_subdirectory({library})" for library in libraries)]
    for number, library in enumerate(libraries):
        names = [f"{library}_part{n}" for n in range(FILES_PER_LIBRARY)]
        callee = f"{libraries[number - 1]}_part0"
        for name in names:
            heads = [f"int {name}_f{n}(const struct {name} *in, size_t size)" for n in range(5)]
            prototypes = "".join(f"{head};\n" for head in heads)
            texts[f"include/{name}.h"] = f"#include <stddef.h>\nstruct {name} {{ int value; }};\n{prototypes}"
            bodies = "".join(f"{head} {{ return in->value + {callee}_f0(0, size); }}\n" for head in heads)
            texts[f"{library}/{name}.c"] = f'#include "{name}.h"\n#include "{callee}.h"\n{bodies}'
        texts[f"{library}/CMakeLists.txt"] = f"add_library({library} {'.c '.join(names)}.c)\n"
        if number % LIBRARIES_PER_TEST == 0:
            texts[f"tests/{library}_test.c"] = (
                f'#include "{names[0]}.h"\n#include "{callee}_stub.h"\n'
                f"int main(void) {{ struct {names[0]} in = {{1}}; {callee}_f0_symbolic = 41;\n"
                f"    return {names[0]}_f0(&in, 0) != 42; }}\n"
            )
            links = [library, libraries[number - 1]] if number else libraries
            lists += [
                f"add_executable({library}_test tests/{library}_test.c)",
                f"target_link_libraries({library}_test {' '.join(links)})",
                f"utbot_add_stubs({library}_test UNDER_TEST {library})",
            ]
    for name, text in {**texts, "CMakeLists.txt": "\n".join(lists)}.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def megabytes_in(root: Path) -> float:
    return sum(path.stat().st_size for path in root.rglob("*") if path.is_file()) / 2**20


def cost(root: Path, *command: str | Path) -> tuple[float, float, float]:
    """CPU seconds of all processes, megabytes of the largest one, and megabytes that the folder grew by."""
    before = megabytes_in(root)
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(command, cwd=root, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\nFailed: {command[0]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, megabytes_in(root) - before


def measure(count: int) -> dict[str, tuple[float, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root, count)
        tests = [path.stem for path in root.glob("tests/*_test.c")]
        options = f"-DUTBotStubs_DIR={PACKAGE}", f"-DUTBOT_EXECUTABLE={UNDERSTUDY}"
        sync = UNDERSTUDY, "stubs", "sync", "-p", "out", "--stubs-dir", "other-stubs"
        build = "cmake", "--build", "out", "-j", str(usable_cores()), "--target", *tests
        steps = {
            "configure": ("cmake", "-B", "out", "-G", "Ninja", *options),
            "cold sync": sync,
            "unchanged sync": sync,
            "cold build": build,
            "unchanged build": build,
        }
        costs = {step: cost(root, *command) for step, command in steps.items()}
        for test in tests:
            subprocess.run([root / "out" / test], check=True)
        objects = len(list(root.glob("out/utbot_stubs/.objects/*.c-*.o")))
        print(f"{count} files: {len(tests)} tests pass, built from {objects} objects")
        return costs


if __name__ == "__main__":
    print(f"{'Step':16}{'Files':>6}{'CPU s':>9}{'Memory MB':>11}{'Disk MB':>9}")
    for files in map(int, sys.argv[1:] or (200, 2000)):
        for title, (seconds, memory, disk) in measure(files).items():
            print(f"{title:16}{files:6}{seconds:9.2f}{memory:11.0f}{disk:9.1f}", flush=True)
