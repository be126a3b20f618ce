"""The terminal: results go to stdout; notes, progress and errors go to stderr."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

# No markup: users' paths and code are full of brackets.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
if not out.is_terminal:
    out.width = 1000  # so that a table in a log is not squeezed

_DIFF_STYLES = {"-": "red", "+": "green", "@": "cyan"}


def diff(lines: Iterable[str], indent: str = "") -> None:
    for line in lines:
        out.print(indent + line, style=_DIFF_STYLES.get(line[:1], "dim"))


def note(message: str) -> None:
    err.print(message, style="dim")


def warn(message: str) -> None:
    err.print(Text.assemble(("warning: ", "yellow"), message))


def error(message: str, hint: str = "") -> None:
    err.print(Text.assemble(("error: ", "bold red"), message))
    if hint:
        err.print(Text.assemble(("hint: ", "cyan"), hint))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes how many are done. Off a terminal, it prints a line per tenth."""
    if err.is_terminal:
        columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        with Progress(*columns, console=err, transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    tenths_shown = 0

    def print_line(done: int) -> None:
        nonlocal tenths_shown
        if done * 10 // total > tenths_shown:
            tenths_shown = done * 10 // total
            note(f"{label}: {done}/{total}")

    yield print_line
