"""What test generation tells the person who ran it."""

from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from core.testgen.execute.coverage import CoverageCount, count_covered
from core.testgen.execute.verification import BuiltSource
from core.testgen.generation import FunctionTests
from core.testgen.model.results import CoveragePoint
from integrations.cli import console
from integrations.stubs.report import shown


def show(files: list[tuple[Path, BuiltSource, list[FunctionTests]]]) -> None:
    for path, _, generated in files:
        console.out.print(f"wrote    {shown(path)}")
        _show_notes(generated)
    numbers = (Column(title, justify="right") for title in ("Tests", "Errors", "Lines", "Branches"))
    table = Table("Function", *numbers, "", box=None, pad_edge=False)
    tests, errors, lines, branches = 0, 0, CoverageCount(0, 0), CoverageCount(0, 0)
    for _, built, generated in files:
        covered = frozenset[CoveragePoint]().union(
            *(test.covered for each in generated for test in each.tests)
        )
        for each in generated:
            own = frozenset(point for point in built.points if point.function == each.name)
            shares = count_covered(covered, own, branches=False), count_covered(covered, own, branches=True)
            failing = sum(bool(test.cause) for test in each.tests)
            name = f"{built.source.name}: {each.name}" if len(files) > 1 else each.name
            note = "not handled" if each.obstacle else each.interruption
            table.add_row(
                Text(name), str(len(each.tests) - failing), str(failing), *map(_text, shares), Text(note)
            )
            tests, errors = tests + len(each.tests) - failing, errors + failing
            lines, branches = lines + shares[0], branches + shares[1]
    table.add_row("Total", str(tests), str(errors), _text(lines), _text(branches), style="bold")
    console.out.print()
    console.out.print(table)


def _show_notes(generated: list[FunctionTests]) -> None:
    if outside := sorted({name for each in generated for name in each.stubbed_outside}):
        console.out.print(f"  stubbed, as they are outside the project: {', '.join(outside)}")
    for each in generated:
        if each.obstacle:
            console.out.print(f"  not handled: {each.name}: {each.obstacle}", style="yellow")
        for suite, name, test in each.named_tests():
            if test.cause:
                console.out.print(f"  {suite}.{name}: {test.cause}", style="red")


def _text(part: CoverageCount) -> str:
    return f"{part.covered}/{part.total} {part.covered * 100 // part.total:3}%" if part.total else "-"
