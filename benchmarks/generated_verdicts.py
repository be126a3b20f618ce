"""Compares a campaign's verdicts on generated projects with an edit and plain `forge test`.

It uses the forge on PATH, and solc 0.8.28, which FOUNDRY_SOLC may name. It exits with 1 on a difference.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from generated.comparison import Comparison, compare
from generated.project import draw, generate, supported
from generated.reference import forge_version

Result = tuple[int, list[str], Comparison]


def parse_arguments(features: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=200, help="start no project after this many")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=numbers, help="exactly these, as in 3,17, in place of --verdicts")
    parser.add_argument("--features", type=lambda text: text.split(","), help="draw from these only")
    parser.add_argument("--mutants", type=int, default=60, help="sample at most this many of each project")
    parser.add_argument("--jobs", type=int, default=1, help="projects at a time")
    parser.add_argument("--keep", type=Path, help="keep the projects and their reports in this new folder")
    options = parser.parse_args()
    if unknown := set(options.features or ()) - set(features):
        parser.error(f"no feature {', '.join(sorted(unknown))} for this forge; it has {', '.join(features)}")
    if min(options.verdicts, options.mutants, options.jobs) < 1:
        parser.error("--verdicts, --mutants and --jobs must be at least 1")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    options.features = options.features or features
    return options


def numbers(text: str) -> list[int]:
    return list(dict.fromkeys(map(int, text.split(","))))


def run_seed(seed: int, options: argparse.Namespace) -> Result:
    features = draw(seed, options.features)
    # A campaign shares its work out differently with two workers.
    arguments = ["--num-mutants", str(options.mutants), "--seed", str(seed), "--jobs", str(1 + seed % 2)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / f"seed-{seed}"
        return seed, features, compare(generate(seed, features), folder, arguments)


def results(options: argparse.Namespace) -> Iterator[Result]:
    """In the order of the seeds."""
    running: deque[Future[Result]] = deque()
    verdicts = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed in options.seeds or itertools.count(options.first_seed):
            running.append(pool.submit(run_seed, seed, options))
            if len(running) == options.jobs:
                yield (result := running.popleft().result())
                # A project that fails counts as a full one, so that a broken tool cannot run for ever.
                verdicts += result[2].statuses.total() or options.mutants
                if not options.seeds and verdicts >= options.verdicts:
                    break
        yield from (future.result() for future in running)


def counts(statuses: Counter[str]) -> str:
    each = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    return f"{statuses.total()} verdicts ({each or 'none'})"


def main() -> None:
    forge, started = forge_version(), time.monotonic()
    options = parse_arguments(supported(forge))
    comparisons = []
    for seed, features, comparison in results(options):
        comparisons.append(comparison)
        lines = [f"seed {seed} ({', '.join(features)}): {counts(comparison.statuses)}"]
        lines += [f"  DIFFERENCE in seed {seed}, {text}" for text in comparison.differences]
        lines += [f"  luck in seed {seed}, {text}" for text in comparison.luck]
        if comparison.failure:
            lines.append(f"  FAILURE in seed {seed}: {comparison.failure}")
        print(*lines, sep="\n", flush=True)
    differences = sum(len(comparison.differences) for comparison in comparisons)
    luck = sum(len(comparison.luck) for comparison in comparisons)
    failures = sum(bool(comparison.failure) for comparison in comparisons)
    statuses = sum((comparison.statuses for comparison in comparisons), Counter[str]())
    solc = ", ".join(sorted({comparison.solc for comparison in comparisons} - {""}))
    print(f"{len(comparisons)} projects, {counts(statuses)}")
    print(f"{differences} differences, {luck} by a fuzzer's luck, {failures} projects that did not run")
    print(f"forge {forge}, solc {solc or 'unknown'}, {time.monotonic() - started:.0f} s")
    sys.exit(1 if differences or failures else 0)


if __name__ == "__main__":
    main()
