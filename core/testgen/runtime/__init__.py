"""The C and C++ files that are compiled with the code under test."""

from pathlib import Path

RUNTIME = Path(__file__).parent
