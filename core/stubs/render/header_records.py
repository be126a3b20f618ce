"""Writes and reads the `/* stub ... */` record of each symbol in a header, even after reformatting."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from core.c.commands import CPP_SUFFIXES
from core.stubs.read.outline import Chunk
from core.stubs.render import edit_checksums
from core.stubs.render.entries import StubEntry, Variant
from core.stubs.variables import owned_names
from core.support.errors import UnderstudyError

FORMAT = 2
# The stub of a header includes that header, unless the build has done so and defines this.
PREINCLUDED = "UTBOT_HEADERS_INCLUDED"
_HEAD = re.compile(r"/\*[\s*]*Understudy[\s*]+stub[\s*]+header,[\s*]+format[\s*]+(\d+)\..*?\*/", re.S)
_PLAIN_HEAD = re.compile(r"/\*[\s*]*Understudy .*? file instead\. Source: (.+?) ?\*/")
_COMMENT = re.compile(r"/\*[\s*]*stub\s[^/]*\*/")
_FIELDS = re.compile(
    r"/\*[\s*]*stub (\S+) (\d+) (\w+) (\w+) (\w+(?:, ?\w+)*)( guarded)?(?: (default|other))?"
    r"(?: checksum=\w+)? ?\*/"
)
_ENDIF = r"\s*#\s*endif\b"
# What may follow the comment: the lines of a variant and of a guard, and then one of the two forms below.
_OPENING = re.compile(r"(?:\s*#\s*ifn?def\s+UTBOT_WITH\S+)?(?:\s*#\s*define\s+UTBOT_HAS_\S+)?")
_FUNCTION = re.compile(rf".*?#\s*ifdef\s+UTBOT_DEFINING\b(?!\s*#\s*undef).*?{_ENDIF}", re.S)
_PROTOTYPE = re.compile(
    r"(\s*#\s*ifndef\s+__cplusplus\b)?(?!\s*(?:typedef\b|using\b|(?:struct|union|class)\s+\w+\s*;))"
    rf"([^;#{{}}]*;)(?(1){_ENDIF})"
)


def is_stub_header(text: str) -> bool:
    return bool(_HEAD.search(text))


def recorded_source(text: str) -> str:
    """The source that the header's first comment names. Empty if a person added to that comment."""
    head = _HEAD.search(text)
    found = head and _PLAIN_HEAD.fullmatch(edit_checksums.unwrapped(head[0]))
    return found[1] if found and found[1].endswith((".c", ".h", ".h>", *CPP_SUFFIXES)) else ""


def read_entries(text: str, path: Path) -> list[StubEntry]:
    head = _HEAD.search(text)
    if head and int(head[1]) > FORMAT:
        raise UnderstudyError(f"{path}: a newer Understudy wrote this stub", "Upgrade Understudy.")
    return list({entry.key: entry for entry, _ in _records(text)}.values())


def render_record(entry: StubEntry) -> str:
    words = [entry.name, str(entry.number), entry.origin, entry.signature, ",".join(entry.pristine)]
    words += filter(None, ["guarded" if entry.guarded else "", entry.variant, edit_checksums.CHECKSUM_MARK])
    lines = [*([f"#define {entry.guard}"] if entry.guarded else []), *entry.declarations]
    if entry.variant:
        lines = [f"#{'ifndef' if entry.variant == 'default' else 'ifdef'} {entry.selector}", *lines, "#endif"]
    return "\n".join(
        ["", edit_checksums.with_checksum("\n".join([f"/* stub {' '.join(words)} */", *lines])), ""]
    )


def record_spans(text: str) -> list[tuple[str, tuple[int, int]]]:
    """Each symbol's name, with the offsets at which its record starts and ends."""
    return [(entry.name, span) for entry, span in _records(text)]


def without_records(text: str) -> str:
    """The includes, types and conditions. These and each record have their own checksum, so git can merge."""
    kept, position = [], 0
    for _, (start, end) in _records(text):
        kept.append(text[position:start])
        position = end
    return _HEAD.sub("", "".join([*kept, text[position:]]), count=1)


def is_edited(old: str, new: str, fresh: Iterable[StubEntry] = ()) -> bool:
    """Whether a person may have changed the header `old`, which `new` is about to replace.

    A record with no checksum counts as unedited only if it equals one of the `fresh` entries.
    """
    if old and not new and edit_checksums.CHECKSUM_MARK not in old:
        return True  # It is being deleted, and has no checksum to show that nobody edited it.
    if old and not recorded_source(old):
        return True  # A person changed the first comment, which no checksum covers.
    generated = {entry.key: entry for entry in fresh}
    for entry, (start, end) in _records(old):
        if edit_checksums.CHECKSUM_MARK in old[start:end]:
            if edit_checksums.is_edited(old[start:end], ""):
                return True
        elif entry.key not in generated or _code(entry) != _code(generated[entry.key]):
            return True
    return edit_checksums.is_edited(without_records(old), without_records(new))


def _code(entry: StubEntry) -> str:
    return edit_checksums.canonical("\n".join(entry.declarations))


def _records(text: str) -> Iterator[tuple[StubEntry, tuple[int, int]]]:
    comments = [(c, _FIELDS.fullmatch(edit_checksums.unwrapped(c[0]))) for c in _COMMENT.finditer(text)]
    found = [(comment, fields) for comment, fields in comments if fields]
    limits = [*(comment.start() for comment, _ in found[1:]), len(text)]
    for (comment, fields), limit in zip(found, limits, strict=False):
        name, number, origin, signature, pristine, guarded, variant = fields.groups("")
        declarations, length = _declarations(text[comment.end() : limit], name, bool(variant))
        entry = StubEntry(
            name,
            int(number),
            origin,
            signature,
            tuple(re.findall(r"\w+", pristine)),
            tuple(line.rstrip() for line in declarations.splitlines() if line.strip()),
            bool(guarded),
            cast(Variant, variant),
        )
        yield entry, (comment.start(), comment.end() + length)


def _declarations(text: str, name: str, has_selector: bool) -> tuple[str, int]:
    """A record's declarations, and its length. The source's own types and conditions may follow it."""
    opening = _OPENING.match(text)
    start = end = opening.end() if opening else 0
    if function := _FUNCTION.match(text, start):
        end = function.end()
    else:
        # A variable, or a function in the first format, has only prototypes.
        while (found := _PROTOTYPE.match(text, end)) and Chunk(0, 0, found[2], ()).name in owned_names(name):
            end = found.end()
    closing = re.match(_ENDIF, text[end:]) if has_selector else None
    return text[start:end], end + (closing.end() if closing else 0)
