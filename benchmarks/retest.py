"""Times `--only ID` after an edit to one test file, against `forge test --match-path` on that file.

    python benchmarks/retest.py PROJECT [-n MUTANTS] [-- TEST_ARGUMENTS]

It works on a copy. The edit adds a test to the first file that reaches a survivor.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from campaign import campaign, read_report, with_test_words
from rebuild import VARIABLES

ROUNDS = 3


def forge(project: Path, words: list[str]) -> float:
    started = time.monotonic()
    subprocess.run(
        ["forge", *words], cwd=project, env=os.environ | VARIABLES, capture_output=True, check=True
    )
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("-n", default="40", help="the size of the campaign that comes first")
    options, test_words = with_test_words(parser)
    with tempfile.TemporaryDirectory() as name:
        project, outdir = Path(name, "project"), Path(name, "report")
        shutil.copytree(options.project, project, symlinks=True)
        forge(project, ["build"])
        campaign("forge", project, ["-n", options.n, "--", *test_words], outdir)
        mutant = next(e.mutant for e in read_report(outdir)[1] if e.mutant["status"] == "Survived")
        file = mutant["coveredBy"][0].split(":")[0]
        ours, theirs = [], []
        for number in range(ROUNDS):
            start, _, end = (project / file).read_text().rpartition("}")
            (project / file).write_text(f"{start}\nfunction test_added{number}() public {{}}\n}}{end}")
            ours.append(campaign("forge", project, ["--only", mutant["id"], "--", *test_words], outdir)[0])
            theirs.append(forge(project, ["test", "--match-path", file, *test_words]))
    only, plain = statistics.median(ours), statistics.median(theirs)
    print(f"{file}: --only {only:.1f} s, forge {plain:.1f} s: {only / plain:.1f}x")


if __name__ == "__main__":
    main()
