"""Generates tests for a copy of a CMake project, builds and runs them, and sets their branch coverage
beside that of random inputs given the same time.

Usage: python benchmarks/testgen_coverage.py PROJECT_DIR [--seconds N] [-D NAME=VALUE] [SOURCE.c ...]
"""

import argparse
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.support.workers import usable_cores
from core.testgen.execute.coverage import count_covered
from core.testgen.execute.verification import BuiltSource
from core.testgen.search.guesses import Guesser
from core.testgen.search.loop import Search
from integrations.stubs import project
from integrations.stubs.generate import prepare_all
from integrations.stubs.synced_project import SyncedProject, unit_of

BIN = Path(sys.executable).parent
PACKAGE = Path(__file__).resolve().parents[1] / "cmake"
CORES = usable_cores()
LISTS = """
enable_language(CXX)
enable_testing()
find_package(UTBotStubs REQUIRED)
utbot_add_tests(TESTS_DIR generated TARGETS generated)
if(generated)
  add_custom_target(generated)
  add_dependencies(generated ${generated})
  list(POP_FRONT generated first)
  target_precompile_headers(${first} PRIVATE <gtest/gtest.h>)
  foreach(test IN LISTS generated)
    target_precompile_headers(${test} REUSE_FROM ${first})
  endforeach()
endif()
"""
built_sources: list[BuiltSource] = []


def run(*command: str | Path) -> str:
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if done.returncode:
        sys.exit(f"{done.stdout[-6000:]}\nFailed: {command[0]}")
    return done.stdout


def configure(*definitions: str) -> None:
    options = "-DCMAKE_C_FLAGS=--coverage", "-DCMAKE_EXE_LINKER_FLAGS=--coverage", *definitions
    package = f"-DUTBotStubs_DIR={PACKAGE}"
    run(
        "cmake",
        "-B",
        "out",
        "-G",
        "Ninja",
        package,
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        f"-DUTBOT_EXECUTABLE={BIN / 'understudy'}",
        *options,
    )


def branches_taken(programs: list[Path]) -> str:
    """By gcov, from what the test programs themselves recorded of their own source."""
    taken = total = 0
    for program in programs:
        head = Path("out/utbot_stubs", program.name)
        source = next(head.glob("objects/opened.c-*.gcno"))
        report = subprocess.check_output(["gcov", "-bjt", source], stderr=subprocess.DEVNULL)
        for file in json.loads(report)["files"]:
            if file["file"].endswith(".c"):
                counts = [branch["count"] for line in file["lines"] for branch in line["branches"]]
                taken, total = taken + sum(count > 0 for count in counts), total + len(counts)
    return f"{taken}/{total} = {taken / total:.1%}"


def guess_until(worker: int, deadline: float) -> list[tuple[int, frozenset]]:
    """Random, mostly small inputs, judged as the tool's are. Time goes where it is needed."""
    functions = [(b, f) for b in built_sources for f in b.subject.functions if not b.subject.obstacle(f)]
    with tempfile.TemporaryDirectory() as scratch:
        searches = [Search(b, b.subject.under_test(f), Path(scratch)) for b, f in functions[worker::CORES]]
        waiting = [(search, Guesser(search.tested)) for search in searches]
        while waiting and time.monotonic() < deadline:
            search, guesser = waiting.pop(0)
            search.consider([guesser.fresh() for _ in range(40)])
            waiting += [(search, guesser)] * (not search.is_complete)
    return [(built_sources.index(s.built), v.covered) for s in searches for v in [*s.regressions, *s.errors]]


def random_coverage(sources: list[Path], seconds: float) -> str:
    deadline, found = time.monotonic() + seconds, project.find([], Path("out"), None, None, "cc")
    with tempfile.TemporaryDirectory() as scratch:
        units, synced = (
            [unit_of(source, found) for source in sources],
            SyncedProject.of(found, use_stubs=True, jobs=CORES),
        )
        built_sources[:] = prepare_all(units, synced, Path(scratch), jobs=CORES)
        with multiprocessing.get_context("fork").Pool(CORES) as pool:
            results = pool.starmap(guess_until, [(worker, deadline) for worker in range(CORES)])
    taken = total = 0
    for index, built in enumerate(built_sources):
        covered = frozenset().union(*(points for part in results for owner, points in part if owner == index))
        part = count_covered(covered, built.points, branches=True)
        taken, total = taken + part.covered, total + part.total
    return f"{taken}/{total} = {taken / total:.1%}"


def main(names: list[str], solver_seconds: str, definitions: list[str]) -> None:
    with Path("CMakeLists.txt").open("a") as lists:
        lists.write(LISTS)
    configure(*(f"-D{definition}" for definition in definitions))
    everything = sorted({unit.source for unit in project.find([], Path("out"), None, None, "cc").units})
    sources = [Path(name).resolve() for name in names] or everything
    started = time.monotonic()
    options = "-p", "out", "--tests-dir", "generated", "--seconds", solver_seconds
    output = run(BIN / "understudy", "stubs", "tests", *sources, *options)
    seconds = time.monotonic() - started
    Path("report.txt").write_text(output)
    print(f"{len(sources)} sources, {CORES} cores, generated in {seconds:.0f} s")
    print(f"{output.count('not handled:')} not handled, {output.count('time limit')} at the time limit")
    print("tests, errors, lines, branches:", *output.splitlines()[-1].split()[1:], flush=True)

    configure()
    run("cmake", "--build", "out", "--target", "generated", "--", "-k", "0")
    programs = sorted(path for path in Path("out").glob("utbot.*") if path.is_file())
    passed = 0
    for program in programs:
        passed += int(re.findall(r"PASSED  \] (\d+)", run(program, "--gtest_filter=regression.*"))[-1])
        run(
            program,
            "--gtest_filter=regression.*",
            "--gtest_shuffle",
            "--gtest_repeat=5",
            "--gtest_random_seed=1",
        )
    print(f"{len(programs)} files compile; {passed} regression tests pass, in order and in 5 shuffles")
    print(f"branches, regression tests  {branches_taken(programs)}", flush=True)
    print(f"branches, random inputs     {random_coverage(sources, seconds)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("sources", nargs="*", help="relative to the project; default: all")
    parser.add_argument("--seconds", default="10", help="the solver's time for each function")
    parser.add_argument("--keep", type=Path, help="a new folder for the copy, which is then kept")
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE", help="for CMake")
    given = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(shutil.copytree(given.project, given.keep or Path(temporary, "project")))
        main(given.sources, given.seconds, given.D)
