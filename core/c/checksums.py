"""Checksums that are stored: in stubs, in generated tests, and in the names of cached files.

Their algorithm must never change. If it did, every stub that people have committed would look edited.
To tell only whether something changed since the last run, use `core.support.hashing`.
"""

import hashlib
import re

from core.c.files import encode

_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|\w+|\S')


def stored_checksum(*parts: str) -> str:
    return hashlib.sha1(encode("\0".join(parts)), usedforsecurity=False).hexdigest()


def stored_fingerprint(code: str) -> str:
    """A short checksum of the code's tokens, so that reformatting does not change it."""
    return stored_checksum(*_TOKEN.findall(code))[:8]


def with_whole_strings(text: str) -> str:
    """Joins the string literals that a formatter broke across lines."""
    return re.sub(r'"[ \t\\]*\r?\n\s*"', "", text)
