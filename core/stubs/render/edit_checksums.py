"""The checksums in generated headers, which show a person's edit but not a formatter's work."""

import re
from collections import Counter

from core.c.checksums import stored_checksum, with_whole_strings
from core.stubs.read.outline import without_comments

# Where `with_checksum` puts a checksum.
CHECKSUM_MARK = "checksum="
_CHECKSUM = re.compile(r"\bchecksum=\w*(?=[\s*]*\*/)")
_BLOCK_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_NAMESPACE_COMMENT = re.compile(r"(?<=\})[ \t]*//[ \t]*namespace\b.*")
# A macro has parameters only if no space follows its name.
_TOKEN = re.compile(r'(?<=define )\w+\(|"(?:\\.|[^"\\\n])*"|\w+|\S')


def unwrapped(comment: str) -> str:
    """A block comment on one line, wherever a formatter broke it."""
    return re.sub(r"\s*\n\s*(?:\*+(?!/)\s*)?", " ", comment)


def _unformatted(text: str) -> str:
    text = re.sub(r"\\\r?\n", "", _NAMESPACE_COMMENT.sub("", with_whole_strings(text.lstrip("\ufeff"))))
    return _BLOCK_COMMENT.sub(lambda comment: unwrapped(comment[0]), text)


def canonical(text: str) -> str:
    """The same for every layout of the same code. One text can be searched for in another."""
    return f" {' '.join(_TOKEN.findall(_unformatted(text)))} "


def _words(text: str) -> Counter[str]:
    """The words and signs of a text. They have no order, as formatters also sort includes."""
    text = _CHECKSUM.sub("", _unformatted(text))
    return Counter(re.findall(r"\w+", text) + re.findall(r'[^\w\s"]', without_comments(text)))


def checksum_of(text: str) -> str:
    return CHECKSUM_MARK + stored_checksum(*sorted(_words(text).elements()))[:8]


def with_checksum(text: str) -> str:
    return text.replace(CHECKSUM_MARK, checksum_of(text), 1)


def is_edited(old: str, new: str) -> bool:
    """Whether replacing `old` would lose an edit. With no checksum, any word that `new` lacks counts."""
    if found := _CHECKSUM.search(old):
        return found[0] != checksum_of(old)
    return bool(new and _words(old) - _words(new))
