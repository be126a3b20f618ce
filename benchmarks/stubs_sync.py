"""Times a cold and an unchanged stub sync against `-fsyntax-only`, on the same files and cores.

Usage: python benchmarks/stubs_sync.py BUILD_DIR [ROUNDS]
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.c.commands import Unit
from core.support.workers import usable_cores
from integrations.stubs import project


def syntax_check_seconds(units: list[Unit], cores: int) -> float:
    commands = [([*unit.flags.command, "-fsyntax-only", unit.source], unit.directory) for unit in units]
    started = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(
            pool.map(
                lambda job: subprocess.run(job[0], cwd=job[1], check=True, capture_output=True), commands
            )
        )
    return time.perf_counter() - started


def sync_cost(build: Path, stubs: str) -> tuple[float, float]:
    """Seconds for the whole command, and the peak megabytes of its largest process."""
    command = [sys.executable, "-P", "-m", "integrations.stubs", "sync", "-p", build, "--stubs-dir", stubs]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"The sync failed. Run it to see why: understudy stubs sync -p {build}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main(build: Path, rounds: int) -> None:
    units, cores = project.find([], build, None, None, "cc").units, usable_cores()
    # pip compiles an installed package, and a checkout should start as fast.
    for package in "core", "integrations":
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    samples = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as stubs:
            compiler = syntax_check_seconds(units, cores)
            cold, memory = sync_cost(build, stubs)
            samples.append((compiler, cold, sync_cost(build, stubs)[0], memory))
    compiler, cold, unchanged, _ = map(statistics.median, zip(*samples, strict=True))
    print(f"{len(units)} files, {cores} cores, {units[0].flags.compiler}, median of {rounds}")
    print(f"-fsyntax-only   {compiler:6.2f} s")
    print(f"cold sync       {cold:6.2f} s  {cold / compiler:.2f} times -fsyntax-only")
    print(f"unchanged sync  {unchanged:6.2f} s  {unchanged / cold:.1%} of cold")
    print(f"largest process {max(sample[3] for sample in samples):6.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
