"""Splits C text into directives and top-level declarations, in every branch of every #if.

A compiler sees one configuration. This sees them all, and needs no header, so it also reads edited stubs.
"""

import re
from bisect import bisect_right
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property

from core.c.checksums import stored_fingerprint, with_whole_strings
from core.c.files import decode

_COMMENT = r"/\*.*?\*/|//(?:\\\r?\n|[^\n])*"
_LITERAL = r""""(?:\\\r?\n|\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_LINE_START = r"(?:^|(?<=\A\xef\xbb\xbf))"
_TOKEN = re.compile(
    (
        r"""(?=[/"'{};])"""
        rf"(?:(?P<comment>{_COMMENT})|(?P<unclosed>/\*)|(?P<literal>{_LITERAL})|(?P<mark>[{{}};]))"
        rf"|{_LINE_START}(?:[ \t]*(?P<directive>\#(?:\\\r?\n|{_COMMENT}|{_LITERAL}|[^\n])*)"
        r'|[ \t]*(?P<linkage>extern\s*"C"\s*\{)|(?P<conflict>(?:<{7}|>{7}) )'
        # A macro call that stands alone, with no semicolon after it.
        r"|(?P<call>[A-Z_][A-Z0-9_]* ?\([^\n;{}]*\))(?=[ \t\r]*\n(?:[ \t\r]*\n|[A-Z_][A-Z0-9_]* ?\(|\Z)))"
    ).encode(),
    re.S | re.M,
)
_NOT_BLANK = re.compile(rb"(?!\A\xef|(?<=\A\xef)\xbb|(?<=\A\xef\xbb)\xbf)\S")
_COMMENT_OR_LITERAL = re.compile(rf"{_COMMENT}|({_LITERAL})", re.S)
PARENTHESISED = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
OPERATOR_CALL = rf"\b(?:__attribute__|_Alignas|_Atomic|(?:__)?typeof(?:__)?|__asm__)\s*{PARENTHESISED}"
_TYPE_HEAD = re.compile(rf"^typedef\b|=|\b(?:struct|union|enum)\b\s*(?:\w+\s*{PARENTHESISED})?$")
_OPERATOR_NAME = r"\boperator\s*[-+*/%^&|~!=<>]+"
_HEAD = re.compile(rf"(?:{_OPERATOR_NAME}|[^{{=;])*")
# Where a constructor's initialisers start.
_INITIALISERS = re.compile(rf"(\)(?:\s*(?:noexcept|throw)\s*(?:{PARENTHESISED})?)?)\s*:(?!:).*", re.S)
_CPP_FUNCTION_END = re.compile(
    r"\)(?:\s*(?:const|volatile|noexcept|&))+$|\)[\s\w&]*->[^=]*$|^(?:inline\s+)?namespace\b"
)
_DECLARED = re.compile(r"([\w$]+)\s*(?:\((?!\s*\*|\s*\w+\s*\)\s*\()|[\[)]|$)")
OPENERS = ("if", "ifdef", "ifndef")
BRANCHES = ("elif", "else", "elifdef", "elifndef")


def without_comments(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda match: match[1] or " ", text)


def blanked(text: str) -> str:
    """The text with spaces for its comments and literals, so that offsets still hold."""
    return _COMMENT_OR_LITERAL.sub(lambda match: " " * len(match[0]), text)


def body_start(definition: str) -> int:
    """The offset just inside the brace that opens a function's body, or 0."""
    text, opened = blanked(definition), []
    for brace in re.finditer(r"[{}]", text):
        if brace[0] == "{":
            opened.append(brace.end())
        elif opened and (start := opened.pop()) and brace.end() == len(text):
            # Branches of an #if may each open a brace. Then the first of all is the body's.
            return opened[0] if opened else start
    return text.find("{") + 1


def identifiers(text: str) -> set[str]:
    return set(re.findall(r"\b[^\W\d]\w*", _COMMENT_OR_LITERAL.sub(" ", text)))


@dataclass(eq=False)
class Chunk:
    """One directive, or one top-level declaration, with its offsets in the file."""

    start: int
    end: int
    text: str
    # The #if and #else lines that lead here, outermost first.
    conditions: tuple[str, ...]
    # For a directive: its name, and whether it stands inside a declaration.
    directive: str = ""
    nested: bool = False

    @cached_property
    def code(self) -> str:
        return without_comments(self.text).replace("\r\n", "\n").strip()

    @cached_property
    def head(self) -> str:
        """What stands before the body or the initial value."""
        start = without_comments(self.text[: self.text.find("\n{") + 2 or None])
        head = _HEAD.match(start if re.search("[{=;]", start) else self.code)
        assert head
        return (_INITIALISERS.sub(r"\1", head[0]) if "::" in head[0] else head[0]).strip()

    def is_among(self, fingerprints: Container[str]) -> bool:
        """Whether it is one of these texts, however it was formatted."""
        return any(
            stored_fingerprint(text) in fingerprints for text in (self.text, with_whole_strings(self.text))
        )

    @property
    def is_function(self) -> bool:
        return self.text.endswith("}")

    @property
    def is_definition(self) -> bool:
        """Whether it defines a function or a variable."""
        prototype = self.name in re.findall(r"([\w$]+)\s*\(", self.head)
        other = re.match(r"#|(extern|typedef|(struct|union|enum)\s+\w+$)\b", self.head)
        return self.is_function or not (prototype or other)

    @cached_property
    def name(self) -> str:
        """The name that is declared, or that a #define or #undef is about."""
        if self.directive:
            match = re.match(r"#\s*\w+\s+(\w+)", self.code)
        else:
            match = _DECLARED.search(re.sub(OPERATOR_CALL, " ", self.head).strip())
        return match[1] if match else ""


def chunk_at(chunks: list[Chunk], offset: int) -> Chunk | None:
    """The top-level declaration or directive at an offset."""
    index = bisect_right(chunks, offset, key=lambda chunk: chunk.start) - 1
    while index >= 0 and chunks[index].nested:
        index -= 1
    return chunks[index] if index >= 0 else None


def signatures(chunk: Chunk) -> list[str]:
    """A person may give a C++ variable its value in parentheses, which are then no part of its signature."""
    bare = [] if chunk.is_function else [re.sub(rf"{PARENTHESISED}$", "", chunk.head)]
    return [stored_fingerprint(head) for head in (chunk.head, *bare)]


def same_signature(found: Chunk, wanted: Chunk) -> bool:
    return stored_fingerprint(wanted.head) in signatures(found) and found.is_function == wanted.is_function


@dataclass
class Outline:
    """A file as a list of chunks."""

    chunks: list[Chunk] = field(default_factory=list)
    # The first thing that no C file should hold, with its line.
    fault: str = ""


@dataclass
class _Conditional:
    lines: str
    offset: int
    depth: int
    start: int | None


class _Scanner:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.result = Outline()
        self.open: list[_Conditional] = []
        self.depth = 0
        self.start: int | None = None
        self.conditions: tuple[str, ...] = ()
        self.in_function = False

    def scan(self) -> Outline:
        position = 0
        for token in _TOKEN.finditer(self.data):
            kind = token.lastgroup
            if self.start is None and (word := _NOT_BLANK.search(self.data, position, token.start())):
                self._begin(word.start())
            position = token.end()
            if kind == "mark":
                self._mark(token[0], token.start())
            elif kind == "directive":
                self._directive(token.start(kind), token.start(kind) + len(token[kind].rstrip()))
            elif kind == "call" and self.start is None:
                self._begin(token.start())
                self._finish(position)
            elif kind == "unclosed":
                self._fault(token.start(), "this comment is never closed")
            elif kind == "conflict":
                self._fault(token.start(), "a merge conflict is not resolved")
        if self.start is None and (word := _NOT_BLANK.search(self.data, position)):
            self._begin(word.start())
        if self.start is not None:
            self._fault(self.start, "this declaration never ends; a '}' or ';' is missing")
            self._finish(len(self.data))
        if self.open:
            self._fault(self.open[-1].offset, "this #if has no #endif")
        self.result.chunks.sort(key=lambda chunk: chunk.start)
        return self.result

    def _mark(self, mark: bytes, offset: int) -> None:
        if mark == b"}" and not self.depth:
            self._fault(offset, "this '}' closes nothing")
            return
        if self.start is None:
            self._begin(offset)
        if mark == b"{":
            if not self.depth:
                head = without_comments(decode(self.data[self.start : offset]))
                head = re.sub(r"(?m)^\s*#.*", "", head).strip()
                self.in_function = _opens_body(head)
            self.depth += 1
            return
        self.depth -= mark == b"}"
        if not self.depth and (mark == b";" or self.in_function):
            self._finish(offset + 1)

    def _directive(self, start: int, end: int) -> None:
        text = decode(self.data[start:end])
        line = " ".join(without_comments(text).replace("\\", " ").split())
        name = re.split(r"\W", line[1:].lstrip(), maxsplit=1)[0] or "null"
        if name in OPENERS:
            self.open.append(_Conditional(line, start, self.depth, self.start))
        elif name in (*BRANCHES, "endif"):
            if not self.open:
                self._fault(start, f"this #{name} has no #if")
                return
            conditional = self.open[-1]
            # Each branch may open the same brace, so each starts from where the #if stood.
            if name != "endif" or conditional.lines == "#if 0":
                self.depth = conditional.depth
                if conditional.start is not None:
                    self.start = conditional.start
            if conditional.start is None and not self.depth:
                self._finish(start)
            conditional.lines += f" {line}"
            if name == "endif":
                self.open.pop()
        self.result.chunks.append(Chunk(start, end, text, self._here(), name, self.start is not None))

    def _here(self) -> tuple[str, ...]:
        return tuple(conditional.lines for conditional in self.open)

    def _begin(self, offset: int) -> None:
        self.start, self.conditions, self.in_function = offset, self._here(), False

    def _finish(self, end: int) -> None:
        if self.start is not None:
            data = self.data[self.start : end].rstrip()
            self.result.chunks.append(
                Chunk(self.start, self.start + len(data), decode(data), self.conditions)
            )
        self.start = None

    def _fault(self, offset: int, reason: str) -> None:
        line = self.data.count(b"\n", 0, offset) + 1
        self.result.fault = self.result.fault or f"{line}: {reason}"


def _opens_body(head: str) -> bool:
    """Whether a brace after this text starts something that ends with no semicolon."""
    if "operator" in head:
        head = re.sub(_OPERATOR_NAME, "operator", head)
    if "::" in head and (signature := _INITIALISERS.sub(r"\1", head)) != head and "=" not in signature:
        return head[-1] in ")}"
    if _TYPE_HEAD.search(head) and not head.startswith("template"):
        return False
    return not head or (head[-1] in ")]") or bool(_CPP_FUNCTION_END.search(head))


def outline(data: bytes) -> Outline:
    """Offsets count bytes, as libclang's do."""
    return _Scanner(data).scan()
