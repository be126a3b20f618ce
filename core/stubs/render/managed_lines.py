"""The lines that sync maintains inside text that a person may have edited."""

import re

from core.stubs.read.outline import Chunk, blanked, body_start

OWNER_LINE = "#define UTBOT_STUB_FILE"
_FIRST_LINE = re.compile(r"(?:\r?\n[ \t]*)?\bUTBOT_STUB\s*\(\s*([\w$]+)\s*\)\s*;")


def first_line(name: str) -> str:
    return f"    UTBOT_STUB({name});"


def stub_name(text: str) -> str:
    """The name in a definition's managed line, if it has one."""
    match = _FIRST_LINE.search(blanked(text))
    return match[1] if match else ""


def with_first_line(text: str, wanted: Chunk, newline: str) -> str:
    """Puts the managed line first in the body, so that no edit runs before a call is recorded."""
    name, start = stub_name(wanted.text), body_start(text)
    if not name or not start:
        return text
    if found := _FIRST_LINE.search(blanked(text), start):
        if found[1] == name and not blanked(text)[start : found.start()].strip():
            return text
        # Only the statement goes: a comment may stand where the pattern sees blanks.
        before = text[: text.index("UTBOT_STUB", found.end() - len(found[0].lstrip()))]
        after = text[found.end() :]
        text = (re.sub(r"\r?\n[ \t]*\Z", "", before) if after.startswith(newline) else before) + after
        # A C++ function's name changes when it gains an overload.
        text = re.sub(rf"\b{re.escape(found[1])}(?=_symbolic\b)", name, text)
    return f"{text[:start]}{newline}{first_line(name)}{text[start:]}"
