"""The headers that every stub includes. Each sync copies them to the top of the stubs folder."""

from pathlib import Path

SHARED_HEADERS = sorted(Path(__file__).parent.glob("utbot*"))
