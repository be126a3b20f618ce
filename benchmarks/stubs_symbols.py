"""Checks that every C stub of a built project compiles silently and defines its real object's symbols.

Usage: python benchmarks/stubs_symbols.py BUILD_DIR [OTHER_COMPILER]
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.c.commands import Unit
from core.stubs.sync.folder import sync
from core.support import process
from core.support.workers import usable_cores
from integrations.stubs import project


def symbols(path: Path) -> set[str]:
    listing = process.run(["nm", "-gP", "--defined-only", path])
    if listing.returncode:
        sys.exit(f"{listing.output}\nBuild the project first.")
    return {line.split()[0] for line in listing.stdout.splitlines()}


def main(build: Path, scratch: Path, compiler: list[str]) -> int:
    found = project.find([], build, None, scratch / "stubs", "cc").c_only
    outcomes = {outcome.source: outcome for outcome in sync(found.units, found.layout)}

    def fault(unit: Unit) -> str:
        outcome, output = outcomes[unit.source], scratch / f"{unit.identity}.o"
        if outcome.error:
            return outcome.error
        selectors = [f"-D{name}" for name in outcome.records[unit.identity].selectors]
        command = [*(compiler or unit.flags.command[:1]), *unit.flags.command[1:], *selectors]
        compiled = process.run([*command, "-c", outcome.stub.code, "-o", output], cwd=unit.directory)
        if compiled.returncode or compiled.output:
            return compiled.log
        missing = symbols(unit.directory / unit.output) - symbols(output)
        return f"{outcome.stub.code} lacks {sorted(missing)}" if missing else ""

    with ThreadPoolExecutor(usable_cores()) as pool:
        faults = [text for text in pool.map(fault, found.units) if text]
    total = sum(len(symbols(unit.directory / unit.output)) for unit in found.units)
    print(*faults, f"{len(found.units)} objects, {total} symbols, {len(faults)} faulty stubs", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), Path(folder), sys.argv[2:]))
