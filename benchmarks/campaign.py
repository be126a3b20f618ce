"""Times a whole cold campaign against a rebuild per mutant, side by side, and compares their verdicts.

    python benchmarks/campaign.py PROJECT [PATH...] [--tool hardhat] [--sample N] [-- TEST_ARGUMENTS]

The rebuild is what a peer does, written here with none of Understudy's campaign: edit one file in a
copy with a warm cache, then run `forge test --fail-fast` or `hardhat test --bail`. The tool must be
able to find the project's compiler by itself.
"""

import argparse
import json
import os
import queue
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

BUILD = {"forge": ["forge", "build"], "hardhat": ["node_modules/.bin/hardhat", "compile"]}
TEST = {
    "forge": ["forge", "test", "--fail-fast", "--threads", "1", "--fuzz-seed", "1"],
    "hardhat": ["node_modules/.bin/hardhat", "test", "--bail"],
}
COMPILE_ERRORS = ("Compiler run failed", "Compilation failed")


def campaign(tool: str, project: Path, words: list[str], outdir: Path) -> tuple[float, int]:
    """Wall time, and the peak memory of Understudy's own process."""
    command = [sys.executable, "-m", f"integrations.{tool}", "mutate", "--outdir", str(outdir), *words]
    started, peak = time.monotonic(), 0
    with psutil.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
    if child.returncode:
        sys.exit("the campaign failed")
    return time.monotonic() - started, peak


def mutated_text(source: str, mutant: dict) -> str:
    lines = source.split("\n")
    start, end = (
        sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1
        for at in (mutant["location"]["start"], mutant["location"]["end"])
    )
    return source[:start] + mutant["replacement"] + source[end:]


def rebuild(
    tool: str, project: Path, chosen: list[tuple], words: list[str], jobs: int, scratch: Path
) -> list[tuple]:
    """Each mutant's verdict and seconds."""
    env = os.environ | {"FOUNDRY_DENY": "never", "FOUNDRY_INVARIANT_SHRINK_RUN_LIMIT": "0"}
    copies: queue.Queue[Path] = queue.Queue()

    def replace(destination: Path, origin: Path) -> None:
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(
            origin, destination, symlinks=True, ignore=lambda f, _: ["node_modules"] * (f == str(project))
        )

    def warm_up(copy: Path) -> None:
        replace(copy, project)
        if (project / "node_modules").exists():
            (copy / "node_modules").symlink_to(project.resolve() / "node_modules")
        subprocess.run(BUILD[tool], cwd=copy, env=env, capture_output=True, check=True)
        replace(copy.with_suffix(".warm"), copy)
        copies.put(copy)

    def one(entry: tuple) -> tuple[str, float]:
        path, source, mutant = entry
        copy = copies.get()
        (copy / path).write_text(mutated_text(source, mutant))
        started = time.monotonic()
        done = subprocess.run([*TEST[tool], *words], cwd=copy, env=env, capture_output=True, text=True)
        seconds = time.monotonic() - started
        replace(copy, copy.with_suffix(".warm"))  # untimed, so the rebuild never pays for undoing a mutant
        copies.put(copy)
        failed = (
            "CompileError" if any(text in done.stdout + done.stderr for text in COMPILE_ERRORS) else "Killed"
        )
        return failed if done.returncode else "Survived", seconds

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(warm_up, (scratch / str(job) for job in range(jobs))))
        return list(pool.map(one, chosen))


def main() -> None:
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--tool", choices=TEST, default="forge")
    parser.add_argument("--sample", type=int, default=40)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options, test_words = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        words = [*options.paths, "--jobs", str(options.jobs), "--", *test_words]
        seconds, peak = campaign(options.tool, options.project, words, scratch / "report")
        report = json.loads((scratch / "report/mutation.json").read_text())
        mutants = [(path, f["source"], m) for path, f in report["files"].items() for m in f["mutants"]]
        rerun, _ = campaign(options.tool, options.project, words, scratch / "report")
        chosen = random.Random(0).sample(mutants, min(options.sample, len(mutants)))
        rebuilt = rebuild(options.tool, options.project, chosen, test_words, options.jobs, scratch)
    costs = [cost for _, cost in rebuilt]
    scale = len(mutants) / options.jobs / seconds
    same = {"NoCoverage": "Survived", "Timeout": "Killed"}
    differing = [
        (mutant["id"], mutant["status"], status)
        for (_, _, mutant), (status, _) in zip(chosen, rebuilt, strict=True)
        if same.get(mutant["status"], mutant["status"]) != status
    ]
    print("tools:", report["framework"]["dependencies"], "jobs:", options.jobs)
    print("mutants:", len(mutants), dict(Counter(m["status"] for _, _, m in mutants)))
    print("rebuilt by the campaign:", len(report["config"]["rebuiltMutants"]))
    print(f"campaign: {seconds:.1f} s, {peak / 1e6:.0f} MB; stages:", report["config"]["seconds"])
    print(f"rerun with nothing changed: {rerun:.2f} s, {100 * rerun / seconds:.1f}% of the campaign")
    print(f"rebuild: {statistics.mean(costs):.2f} s a mutant and job, over {len(costs)} sampled")
    error = statistics.stdev(costs) / len(costs) ** 0.5 * scale
    print(f"speed-up: {statistics.mean(costs) * scale:.1f}x, standard error {error:.1f}")
    print("verdicts that differ:", differing or "none")


if __name__ == "__main__":
    main()
