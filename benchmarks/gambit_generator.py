"""Compares the generator with the real Gambit on the same files and solc: which mutants, and how fast.

    python benchmarks/gambit_generator.py --gambit BINARY --solc BINARY FILE...

Run it in the folder that the files' imports count from. Parentheses are ignored when mutants are
matched, because Gambit leaves out those that precedence needs.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.mutation import operators
from core.solidity.solc import Compilation, Solc
from core.solidity.source import Source, tokens


def program(text: str) -> bytes:
    # Gambit deletes a loop's step with `assert(true)`, and the spec with a comment.
    return re.sub(rb"assert \( true \)|[() ]", b"", tokens(text))


def timed(command: list) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - started


def written(folder: Path) -> dict[bytes, str]:
    """Each mutant, with the comment that describes it."""
    texts = (file.read_text() for file in folder.glob("mutants/*/**/*.sol"))
    return {program(text): re.search(r"// (\w+Mutation.*)", text)[1] for text in texts}


def other_spellings(file: Path, solc: Path) -> dict[bytes, set[bytes]]:
    """For each change that the operators suggest, the texts that they know to be the same program."""
    source = Source.read(file, str(file))
    (tree,) = Compilation(Solc.at(solc), Path.cwd(), {}, ("--allow-paths", ".")).parse([source])
    groups = []
    for operator in operators.GAMBIT:
        for change in (
            c for node in tree.nodes if node.kind in operator.kinds for c in operator.suggest(node)
        ):
            if change.same_as:
                groups.append({program(source.edited(c.edits)) for c in (change, change.same_as)})
    return {
        text: {t for other in groups if other & group for t in other} for group in groups for text in group
    }


def compare(file: Path, gambit: Path, solc: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        common = ["mutate", "--filename", file, "--solc", solc, "--solc_allow_paths", ".", "--outdir"]
        their_seconds = timed([gambit, *common, Path(name, "theirs")])
        our_seconds = timed(
            [sys.executable, "-m", "integrations.gambit", *common, Path(name, "ours"), "-n", "all"]
        )
        theirs, ours = written(Path(name, "theirs")), written(Path(name, "ours"))
    print(f"{file}, {len(file.read_text().splitlines())} lines, {Solc.at(solc)}")
    print(f"  Gambit: {len(theirs)} distinct mutants in {their_seconds:.1f} s")
    print(f"  Understudy: {len(ours)} in {our_seconds:.2f} s, {their_seconds / our_seconds:.1f}x as fast")
    print(f"  of Gambit's, {len(theirs.keys() & ours.keys())} are among ours")
    same, original = other_spellings(file, solc), program(file.read_text())
    for text in theirs.keys() - ours.keys():
        twins = same.get(text, {text})
        kind = "equivalent" if original in twins else "duplicate" if twins & ours.keys() else "MISSING"
        print(f"  {kind}: {theirs[text][:150]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gambit", type=Path, required=True)
    parser.add_argument("--solc", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    for file in options.files:
        compare(file, options.gambit, options.solc)


if __name__ == "__main__":
    main()
