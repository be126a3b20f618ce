"""The headers that every stub in a folder shares."""

from pathlib import Path

from core.stubs import files
from core.stubs.layout import Layout

RUNTIME = Path(__file__).parent / "runtime"


def stale_support(layout: Layout) -> dict[Path, str]:
    """The files to write. Line ends that git changed do not count."""
    wanted = {layout.stubs / path.name: files.read(path) for path in sorted(RUNTIME.iterdir())}
    return {
        path: text
        for path, text in wanted.items()
        if files.read(path).lstrip("\ufeff").split() != text.split()
    }
