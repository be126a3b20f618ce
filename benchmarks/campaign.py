"""Times a whole cold campaign against a rebuild per mutant, side by side, and compares their verdicts.

    python benchmarks/campaign.py PROJECT [PATH...] [--tool hardhat] [--sample N] [-- TEST_ARGUMENTS]

Half of the rebuilt sample is survivors and NoCoverage, where a wrong verdict would hide; each half is
weighted by its share of all the mutants. The tool must be able to find the project's compiler by itself.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from rebuild import TEST, Edited, Rebuilder, Rebuilt

from core.support.workers import usable_cores

AS_REBUILT = {"NoCoverage": "Survived", "Timeout": "Killed"}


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


def verdict(edited: Edited) -> str:
    return AS_REBUILT.get(edited.mutant["status"], edited.mutant["status"])


def sampled(strata: list[list[Edited]], size: int) -> list[list[Edited]]:
    undetected, others = strata
    first = min(len(undetected), max(-(-size // 2), size - len(others)))
    counts = first, min(len(others), size - first)
    return [random.Random(0).sample(stratum, count) for stratum, count in zip(strata, counts, strict=True)]


def compare_times(title: str, strata: list[list[Edited]], costs: list[list[float]], budget: float) -> None:
    """`budget` is the campaign's seconds, times its jobs."""
    pairs = [(len(stratum), of) for stratum, of in zip(strata, costs, strict=True) if of]
    total = sum(size * statistics.mean(of) for size, of in pairs)
    variance = sum(
        size * (size - len(of)) * statistics.variance(of) / len(of) for size, of in pairs if of[1:]
    )
    print(
        f"{title}: {total / sum(map(len, strata)):.2f} s a mutant and job, "
        f"from {' + '.join(str(len(of)) for of in costs)} sampled; "
        f"speed-up {total / budget:.1f}x, standard error {variance**0.5 / budget:.1f}",
        flush=True,
    )


def with_test_words(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[str]]:
    """The script's own options, and the words after `--`."""
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--tool", choices=TEST, default="forge")
    parser.add_argument("--sample", type=int, default=50, help="rebuilds that run the whole suite")
    parser.add_argument("--own-sample", type=int, default=0, help="rebuilds that run X.t.sol or XTest.sol")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--outdir", type=Path, help="keep the campaign's report in this folder")
    parser.add_argument("--recheck", action="store_true", help="only recheck the verdicts in --outdir")
    return with_test_words(parser)


def read_report(outdir: Path) -> tuple[dict, list[Edited]]:
    report = json.loads((outdir / "mutation.json").read_text())
    return report, [Edited(path, f["source"], m) for path, f in report["files"].items() for m in f["mutants"]]


def time_campaign(options: argparse.Namespace, test_words: list[str], outdir: Path) -> float:
    words = [*options.paths, "--jobs", str(options.jobs), "--", *test_words]
    seconds, peak = campaign(options.tool, options.project, ["--fresh", *words], outdir)
    report, mutants = read_report(outdir)
    rerun, _ = campaign(options.tool, options.project, words, outdir)
    print("tools:", report["framework"]["dependencies"], "jobs:", options.jobs)
    print("mutants:", len(mutants), dict(Counter(edited.mutant["status"] for edited in mutants)))
    print("rebuilt by the campaign:", len(report["config"]["rebuiltMutants"]))
    print(f"campaign: {seconds:.1f} s, {peak / 1e6:.0f} MB; stages:", report["config"]["seconds"])
    print(f"rerun with nothing changed: {rerun:.2f} s, {100 * rerun / seconds:.1f}%", flush=True)
    return seconds


def compare_verdicts(rebuilt: dict[Edited, Rebuilt]) -> None:
    different = {edited: result for edited, result in rebuilt.items() if verdict(edited) != result.status}
    undetected = sum(verdict(edited) == "Survived" for edited in rebuilt)
    print(f"verdicts equal: {len(rebuilt) - len(different)} of {len(rebuilt)}, with {undetected} undetected")
    for edited, result in different.items():
        print(f"  {edited.mutant['id']}: {verdict(edited)}, but {result.status}. {result.cause}", flush=True)


def main() -> None:
    options, test_words = parse_options()
    with tempfile.TemporaryDirectory() as name:
        outdir = (options.outdir or Path(name, "report")).absolute()
        seconds = None if options.recheck else time_campaign(options, test_words, outdir)
        if not (options.sample or options.own_sample):
            return
        _, mutants = read_report(outdir)
        strata = [[m for m in mutants if (verdict(m) == "Survived") == side] for side in (True, False)]
        rebuilder = Rebuilder(options.tool, options.project, test_words, options.jobs, Path(name))
        for title, size, own in (("rebuild", options.sample, False), ("own file", options.own_sample, True)):
            samples = sampled(strata, size)
            chosen = [edited for sample in samples for edited in sample]
            results = rebuilder.run(chosen, own_tests=own) if seconds else rebuilder.recheck(chosen)
            rebuilt = dict(zip(chosen, results, strict=True))
            if rebuilt and seconds:
                costs = [[rebuilt[edited].seconds for edited in sample] for sample in samples]
                compare_times(title, strata, costs, seconds * options.jobs)
            if not own:
                compare_verdicts(rebuilt)


if __name__ == "__main__":
    main()
