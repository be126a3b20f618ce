"""Reads a C header: the functions and variables that it declares and leaves for a library to define."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clang.cindex import Cursor, CursorKind, LinkageKind, TypeKind

from core.errors import UnderstudyError
from core.stubs import frontend, libclang, names
from core.stubs.commands import Unit
from core.stubs.describe import describe
from core.stubs.libclang import has_kind
from core.stubs.outline import BRANCHES, OPENERS, Chunk, chunk_at, identifiers
from core.stubs.source import Source, chunks_of
from core.stubs.toolchain import system_name

# What glibc's inline wrappers call in place of the function that the code names.
_FORTIFY_HELPER = re.compile(r"__\w+_(chk|chk_warn|alias|2)$|__open\w*_(too_many_args|missing_mode)$")


def read_header(unit: Unit) -> Source:
    if unit.is_part or len(unit.headers) == 1:
        return _Reader(unit).read()
    alone = None
    with suppress(UnderstudyError):
        alone = _Reader(replace(unit, read_after=())).read()
    try:
        source = _Reader(unit).read()
    except UnderstudyError:
        # Two headers may be unable to share a source, and each is still of use.
        if alone is None:
            raise
        source = alone
    if alone and [symbol for symbol, _ in alone.symbols] == [symbol for symbol, _ in source.symbols]:
        source.needed_headers = alone.needed_headers
    return replace(source, unit=unit)


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.header = unit, str(unit.source)
        self.source = Source(unit, headers=unit.headers, needed_headers=unit.headers)
        self.tree = frontend.parse(unit).tree
        self.places = libclang.Places(self.tree)
        self.inclusions = frontend.inclusions(self.places)
        self.parents = {file: (parent, place) for file, parent, place in reversed(self.inclusions)}
        # By the file that holds them. Includes count even if a guard made the preprocessor skip them.
        self.declared: dict[str, list[Cursor]] = defaultdict(list)
        self.includes: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for cursor in libclang.declarations_and_includes(self.tree):
            file, place = self.places.of(cursor)
            if has_kind(cursor, CursorKind.INCLUSION_DIRECTIVE):
                self.includes[file].append((self.places.included_by(cursor), place))
            elif _is_left_undefined(cursor):
                self.declared[self._place(cursor)[0]].append(cursor)

    def read(self) -> Source:
        source = self.source
        source.inputs = sorted({self.header, *self.parents})
        source.chunks = self._with_lasting_conditions(chunks_of(self.unit.source))
        # The home of a declaration that the outline cannot place.
        source.chunks.append(anywhere := Chunk(0, 0, "", ()))
        origin_of, taken = source.name_origins(), names.taken_names(source.inputs)
        for cursor in self._stubbed():
            home = chunk_at(source.chunks[:-1], self._place(cursor)[1])
            home = home if home in origin_of else anywhere
            source.active.add(origin_of[home])
            symbol = describe(cursor, home, declared=True, taken=taken, weak=False)
            source.symbols.append((symbol, origin_of[home]))
        source.parts = [] if self.unit.is_part else self._parts()
        return source

    def _place(self, cursor: Cursor) -> tuple[str, int]:
        """Where the declaration stands in a header, which for a fragment is at its #include."""
        file, place = self.places.of(cursor)
        while file != self.header and self._is_fragment(file) and self.parents.get(file, ("",))[0]:
            file, place = self.parents[file]
        return file, place

    def _is_fragment(self, file: str) -> bool:
        return not file.endswith(".h") or ("/bits/" in file and bool(system_name(Path(file), self.unit)))

    def _stubbed(self) -> list[Cursor]:
        latest = {cursor.spelling: cursor for cursor in self.declared[self.header]}
        by_symbol: dict[str, Cursor] = {}
        for cursor in sorted(latest.values(), key=self._place):
            first = by_symbol.get(cursor.mangled_name)
            reason = f"it is the same symbol as {first.spelling}" if first else _obstacle(cursor)
            if not reason:
                by_symbol[cursor.mangled_name] = cursor
            else:
                self.source.refuse(self.places.of(cursor)[0], cursor.location.line, cursor.spelling, reason)
        return list(by_symbol.values())

    def _parts(self) -> list[Path]:
        """The headers that this one includes, directly or not, and that declare something."""
        reached = [self.header]
        for file in reached:
            for child, place in self.includes[file]:
                if child and child not in reached and self._belongs(child, file, place):
                    reached.append(child)
        return [Path(file) for file in reached[1:] if self.declared[file]]

    def _belongs(self, file: str, includer: str, place: int) -> bool:
        """A system header is part only of another of its own library, so the C library stays real."""
        name = system_name(Path(file), self.unit)
        if not name:
            return True
        if not system_name(Path(includer), self.unit):
            return False
        library = Path(system_name(self.unit.source, self.unit)).parts[:-1][:1]
        is_quoted = re.match(rb'#\s*include\s*"', Path(includer).read_bytes()[place:])
        return bool(is_quoted) or (library not in ((), ("sys",)) and Path(name).parts[:1] == library)

    def _with_lasting_conditions(self, chunks: list[Chunk]) -> list[Chunk]:
        """The stub repeats each #if after the whole header. Those that may differ by then are left out."""
        conditionals: dict[Chunk, list[Chunk]] = {}
        enclosing: dict[Chunk, list[Chunk]] = {}
        opened: list[Chunk] = []
        for chunk in chunks:
            if chunk.directive in OPENERS:
                opened.append(chunk)
            enclosing[chunk] = opened.copy()
            if opened and chunk.directive in (*OPENERS, *BRANCHES, "endif"):
                conditionals.setdefault(opened[-1], []).append(chunk)
                if chunk.directive == "endif":
                    opened.pop()
        dropped = {
            line for lines in conditionals.values() if self._may_change(lines, chunks) for line in lines
        }
        for chunk in chunks:
            pairs = zip(chunk.conditions, enclosing[chunk], strict=False)
            chunk.conditions = tuple(condition for condition, opener in pairs if opener not in dropped)
        return [chunk for chunk in chunks if chunk not in dropped]

    def _may_change(self, conditional: list[Chunk], chunks: list[Chunk]) -> bool:
        """Whether a macro that the conditional tests is set after it, as an include guard's is."""
        tested, start = identifiers(" ".join(line.code for line in conditional)), conditional[0].start
        if any(c.start > start and c.directive in ("define", "undef") and c.name in tested for c in chunks):
            return True
        includers = [self.header]
        while (parent := self.parents.get(includers[-1], ("",))[0]) and parent not in includers:
            includers.append(parent)
        later = [file for file, parent, place in self.inclusions if parent == self.header and place > start]
        return bool(names.macros_among(tested, later) or names.macros_among(tested, includers[1:], "undef"))


def _is_left_undefined(cursor: Cursor) -> bool:
    if cursor.linkage != LinkageKind.EXTERNAL:
        return False
    if libclang.in_system_header(cursor.location):
        is_variable = has_kind(cursor, CursorKind.VAR_DECL)
        # The test framework needs the real `stdout`.
        if _FORTIFY_HELPER.match(cursor.spelling) or (is_variable and names.in_c_library(cursor.spelling)):
            return False
    definition = cursor.get_definition()
    return definition is None or libclang.is_only_for_inlining(definition)


def _obstacle(cursor: Cursor) -> str:
    """Why C cannot define what was declared, if it cannot."""
    if libclang.is_invalid(cursor):
        return "libclang cannot read its type"
    if has_kind(cursor, CursorKind.VAR_DECL):
        held = [cursor.type]
    else:
        held = [cursor.type.get_canonical().get_result(), *(each.type for each in cursor.get_arguments())]
    for each in held:
        if has_kind(each.get_canonical(), TypeKind.RECORD, TypeKind.ENUM) and each.get_size() < 0:
            return f"the type {each.spelling} is incomplete"
    if has_kind(cursor, CursorKind.VAR_DECL) and has_kind(cursor.type.get_canonical(), TypeKind.VOID):
        return "its type is void"
    return ""
