"""Counts the strong symbols of a built project's C++ objects that their stubs define, and links the stubs.

Usage: python benchmarks/stubs_cpp_symbols.py BUILD_DIR [OTHER_COMPILER]
"""

import sys
import tempfile
from pathlib import Path

from core.c.objects import STRONG, WEAK, ObjectStore, run_tool
from core.stubs.sync.folder import sync
from core.support import process
from integrations.stubs import project


def main(build: Path, scratch: Path, compiler: list[str]) -> int:
    found, store = project.find([], build, None, scratch / "stubs", "cc"), ObjectStore(scratch)
    outcomes = {outcome.source: outcome for outcome in sync(found.units, found.layout)}
    real, missing, objects = set[str](), set[str](), []
    for unit in (unit for unit in found.units if unit.is_cpp):
        outcome, output, built = (
            outcomes[unit.source],
            scratch / f"{unit.identity}.o",
            unit.directory / unit.output,
        )
        wanted = store.symbols([built], STRONG)[built]
        command = [*(compiler or unit.flags.command[:1]), *unit.flags.command[1:]]
        compiled = process.run([*command, "-c", outcome.stub.code, "-o", output], cwd=unit.directory)
        print(outcome.error + compiled.output, end="")
        real |= wanted
        missing |= wanted - (set() if compiled.returncode else store.symbols([output], STRONG + WEAK)[output])
        objects += [output] * (not compiled.returncode)
    # Whole, so that every reference in every stub has to resolve.
    (scratch / "main.cpp").write_text("int main() {}\n")
    run_tool([*(compiler or ["c++"]), scratch / "main.cpp", *objects, "-o", scratch / "all"], "cannot link")
    run_tool([scratch / "all"], "the stubs do not start")
    print(
        *sorted(missing),
        f"{len(objects)} stubs define {len(real - missing)} of {len(real)} strong symbols",
        sep="\n",
    )
    return 1 if len(missing) > 0.02 * len(real) else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), Path(folder), sys.argv[2:]))
