"""Hashes, for telling whether something has changed."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """Of anything that JSON can hold; other values count by their text."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


def hash_file(file: str | Path) -> str:
    """Empty if there is no such file."""
    if not Path(file).is_file():
        return ""
    with Path(file).open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
