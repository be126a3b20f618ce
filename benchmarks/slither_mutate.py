"""Times slither-mutate and Understudy per mutant on one Foundry project, each with one job.

    python benchmarks/slither_mutate.py PROJECT [FOLDER] [-- TEST_ARGUMENTS]

Each makes its own mutants. slither-mutate must be on PATH; it works on a copy, because it edits in place.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from campaign import campaign, read_report, with_test_words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("folder", nargs="?", default="src")
    options, test_words = with_test_words(parser)
    with tempfile.TemporaryDirectory() as name:
        copy, outdir = shutil.copytree(options.project, Path(name, "project")), Path(name, "report")
        ours, _ = campaign("forge", copy, [options.folder, "--jobs", "1", "--", *test_words], outdir)
        report, mutants = read_report(outdir)
        test = shlex.join(["forge", "test", "--fail-fast", "--threads", "1", *test_words])
        command = ["slither-mutate", options.folder, "--test-cmd", test]
        started = time.monotonic()
        done = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=True)
        theirs = time.monotonic() - started
    tested = sum(map(int, re.findall(r"mutants: \d+ caught of (\d+)", done.stdout + done.stderr)))
    if not tested:
        sys.exit(f"slither-mutate tested no mutant:\n{done.stderr}")
    print("tools:", report["framework"]["dependencies"])
    print(f"slither-mutate: {tested} mutants in {theirs:.1f} s, {theirs / tested:.3f} s each")
    print(f"Understudy: {len(mutants)} mutants in {ours:.1f} s, {ours / len(mutants):.3f} s each")
    print(f"speed-up per mutant: {theirs / tested / (ours / len(mutants)):.1f}x")


if __name__ == "__main__":
    main()
