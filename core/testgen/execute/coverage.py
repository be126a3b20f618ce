"""Line and branch coverage, as gcov counts them."""

import json
from dataclasses import dataclass
from pathlib import Path

from core.c.objects import run_tool
from core.testgen.execute.builds import Program
from core.testgen.model.results import CoveragePoint


@dataclass(frozen=True)
class CoverageCount:
    """How many lines, or branches, were covered."""

    covered: int
    total: int

    def __add__(self, other: CoverageCount) -> CoverageCount:
        return CoverageCount(self.covered + other.covered, self.total + other.total)


def count_covered(
    covered: frozenset[CoveragePoint], points: frozenset[CoveragePoint], *, branches: bool
) -> CoverageCount:
    counted = {point for point in points if (point.branch is not None) == branches}
    return CoverageCount(len(counted & covered), len(counted))


def all_points(program: Program, source: Path) -> frozenset[CoveragePoint]:
    return frozenset(_counts([program.own_object.with_suffix(".gcno")], source)[0])


def measure(program: Program, source: Path, folder: Path, count: int) -> list[frozenset[CoveragePoint]]:
    """What each case of the last observed replay covered. A crash leaves no data."""
    notes = program.own_object.with_suffix(".gcno")
    data = [folder / str(number) / notes.with_suffix(".gcda").name for number in range(count)]
    written = [path for path in data if path.exists()]
    for path in written:
        if not path.with_suffix(".gcno").exists():
            path.with_suffix(".gcno").symlink_to(notes)
    counts = dict(zip(written, _counts(written, source) if written else [], strict=True))
    for path in written:
        path.unlink()
    return [frozenset(point for point, hits in counts.get(path, {}).items() if hits > 0) for path in data]


def _counts(paths: list[Path], source: Path) -> list[dict[CoveragePoint, int]]:
    output = run_tool(["gcov", "--branch-probabilities", "--json-format", "--stdout", *paths], "gcov failed")
    reports = []
    for text in output.stdout.splitlines():
        counts = {}
        for file in json.loads(text)["files"]:
            for line in file["lines"] if Path(file["file"]) == source else ():
                point = CoveragePoint(line.get("function_name", ""), line["line_number"], None)
                counts[point] = line["count"]
                counts |= {point._replace(branch=n): arc["count"] for n, arc in enumerate(line["branches"])}
        reports.append(counts)
    return reports
