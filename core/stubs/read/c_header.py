"""Reads a C header: the functions and variables that it declares and leaves for a library to define."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clang.cindex import Cursor, CursorKind, LinkageKind, TypeKind

from core.c import frontend, libclang
from core.c.commands import Unit
from core.c.libc import in_c_library
from core.c.libclang import has_kind
from core.c.toolchain import system_name
from core.stubs.read import names
from core.stubs.read.c_describe import describe
from core.stubs.read.conditions import conditions_hold, with_lasting_conditions
from core.stubs.read.outline import Chunk, chunk_at
from core.stubs.read.source import ParsedSource, chunks_of
from core.support.errors import UnderstudyError

# What glibc's inline wrappers call in place of the function that the code names.
_FORTIFY_HELPER = re.compile(r"__\w+_(chk|chk_warn|alias|2)$|__open\w*_(too_many_args|missing_mode)$")


def read_header(unit: Unit) -> ParsedSource:
    if unit.is_included or len(unit.headers) == 1:
        return _Reader(unit).read()
    alone = None
    with suppress(UnderstudyError):
        alone = _Reader(replace(unit, read_after=())).read()
    try:
        source = _Reader(unit).read()
    except UnderstudyError:
        # It may conflict with a header named before it, and still be stubbed on its own.
        if alone is None:
            raise
        source = alone
    if alone and [symbol for symbol, _ in alone.symbols] == [symbol for symbol, _ in source.symbols]:
        source.needed_headers = alone.needed_headers
    return replace(source, unit=unit)


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.header = unit, str(unit.source)
        self.source = ParsedSource(unit, headers=unit.headers, needed_headers=unit.headers)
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
            elif _is_left_undefined(cursor) and not self._stays_real(cursor, file):
                self.declared[self._place(cursor)[0]].append(cursor)

    def read(self) -> ParsedSource:
        source = self.source
        if self.header not in self.parents:
            raise UnderstudyError(f"{self.header}: the preprocessor skips it, as it has read a copy already")
        source.inputs = sorted(self.parents)
        chunks = with_lasting_conditions(chunks_of(self.unit.source), self._macros_set_later())
        # A declaration that the outline cannot place goes in this chunk, under no condition.
        source.chunks = [*chunks, anywhere := Chunk(0, 0, "", ())]
        origin_of, taken = source.name_origins(), names.taken_names(source.inputs)
        for cursor in self._stubbed():
            place = self._place(cursor)[1]
            home = chunk_at(chunks, place)
            if home not in origin_of or not conditions_hold(home, chunks, place):
                home = anywhere
            source.active.add(origin_of[home])
            symbol = describe(cursor, home, declared=True, taken=taken, weak=False)
            source.symbols.append((symbol, origin_of[home]))
        source.parts = [] if self.unit.is_part else self._parts()
        return source

    def _stays_real(self, cursor: Cursor, file: str) -> bool:
        """True for the C library's internal helpers, and for its variables: the framework needs `stdout`."""
        is_variable = has_kind(cursor, CursorKind.VAR_DECL) and in_c_library(cursor.spelling)
        is_candidate = is_variable or _FORTIFY_HELPER.match(cursor.spelling)
        return bool(is_candidate and system_name(Path(file), self.unit))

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
        """Whether an included file is a part. A system header is one only within its own library."""
        name = system_name(Path(file), self.unit)
        if not name:
            return True
        if not system_name(Path(includer), self.unit):
            return False
        library = Path(system_name(self.unit.source, self.unit)).parts[:-1][:1]
        is_quoted = re.match(rb'#\s*include\s*"', Path(includer).read_bytes()[place:])
        return bool(is_quoted) or (library not in ((), ("sys",)) and Path(name).parts[:1] == library)

    def _macros_set_later(self) -> dict[str, float]:
        """For each macro, the last offset in this header at which it is set. Infinity is after its end."""
        offsets = dict[str, float](names.macro_offsets(self.header))
        entered = [file for file, _, _ in self.inclusions]
        inside = {self.header: 0.0}
        for file, parent, place in self.inclusions[entered.index(self.header) + 1 :]:
            at = inside[file] = place if parent == self.header else inside.get(parent, math.inf)
            if file != self.header:
                offsets |= {name: max(at, offsets.get(name, 0)) for name in names.macro_offsets(file)}
        file, seen = self.header, set()
        while file not in seen and self.parents[file][0] in self.parents:
            seen.add(file)
            file, place = self.parents[file]
            offsets |= {name: math.inf for name, at in names.macro_offsets(file).items() if at > place}
        return offsets


def _is_left_undefined(cursor: Cursor) -> bool:
    if cursor.linkage != LinkageKind.EXTERNAL:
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
