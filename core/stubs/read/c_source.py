"""Reads a C source: the symbols that it defines, where they stand, and what their types need."""

import re
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, CursorKind, LinkageKind, StorageClass, TypeKind

from core.c import frontend, libclang
from core.c.commands import Unit
from core.c.files import read
from core.c.libclang import has_kind
from core.stubs.read import names
from core.stubs.read.c_describe import describe
from core.stubs.read.outline import Chunk, chunk_at, identifiers
from core.stubs.read.source import INCLUDED_NAME, ParsedSource, chunks_of
from core.support.errors import UnderstudyError

_VALUE_HOLDERS = (CursorKind.VAR_DECL, CursorKind.PARM_DECL, CursorKind.FIELD_DECL)


def read_c_source(unit: Unit) -> ParsedSource:
    return _Reader(unit).read()


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.source = ParsedSource(unit)
        self.parsed = frontend.parse(unit)
        self.cursors = [
            cursor
            for cursor in self.parsed.candidates
            if not libclang.in_system_header(cursor.location) or libclang.emits_symbol(cursor)
        ]
        self.places = libclang.Places(self.parsed.tree)
        self.inclusions = frontend.inclusions(self.places)
        self.parents = {file: (parent, place) for file, parent, place in reversed(self.inclusions)}
        self.local: dict[str, list[Chunk]] = {}
        # Each name in a `#pragma weak`, and whether the pragma also defines it as an alias.
        self.weak = dict(re.findall(r"(?m)^\s*#\s*pragma\s+weak\s+(\w+)[ \t]*(=?)", read(unit.source)))
        self.visited: set[tuple[str, int]] = set()

    def read(self) -> ParsedSource:
        source, main = self.source, str(self.unit.source)
        source.inputs = sorted({main, *self.parents})
        exported = [cursor for cursor in self.cursors if self._is_exported(cursor)]
        holders = {
            self._file(c)
            for c in exported
            if has_kind(c, CursorKind.FUNCTION_DECL) or self._file(c)[-2:] != ".h"
        }
        switched = {file for file in holders - {main} if self._note_switches(file, exported)}
        self._splice(main, (), {up for file in holders - switched for up in self._ancestry(file)})
        self._choose_includes()
        origin_of = source.name_origins()
        source.active = {origin_of[c] for cursor in self.cursors if (c := self._chunk_of(cursor))}
        taken = names.taken_names(source.inputs)
        # The last declaration of a name has its complete type, unless an earlier one has its value.
        chosen = {
            c.spelling: c
            for c in sorted(filter(self._chunk_of, exported), key=lambda c: bool(c.is_definition()))
        }
        for cursor in sorted(chosen.values(), key=self.places.of):
            home = self._chunk_of(cursor)
            # A variable that an included header defines comes with that header.
            if home and (self._file(cursor) in {*self.local, *switched} or home not in source.needed):
                first = cursor.canonical
                declared = first != cursor and self._is_included(first)
                source.symbols.append(
                    (describe(cursor, home, declared, taken, cursor.spelling in self.weak), origin_of[home])
                )
                self._need_types(cursor)
        for cursor in exported:
            if cursor.spelling not in chosen and cursor.is_definition():
                reason = "its definition is not in the source or a file that the source includes"
                source.refuse(self._file(cursor), cursor.location.line, cursor.spelling, reason)
        return source

    def _file(self, cursor: Cursor) -> str:
        return self.places.of(cursor)[0]

    def _is_exported(self, cursor: Cursor) -> bool:
        if cursor.linkage != LinkageKind.EXTERNAL:
            return False
        if has_kind(cursor, CursorKind.VAR_DECL):
            defined = cursor.is_definition() or cursor.storage_class != StorageClass.EXTERN
        elif definition := cursor.get_definition():
            in_header = libclang.is_inline(definition) and self._file(definition).endswith(".h")
            defined = (cursor == definition) != in_header
        else:
            defined = bool(self.weak.get(cursor.spelling))
        return bool(defined or re.search(r"\(\((alias|ifunc)\(", libclang.with_attributes(cursor)))

    def _note_switches(self, file: str, exported: list[Cursor]) -> bool:
        """Notes the macros, such as `STB_IMPLEMENTATION`, by which the source turns on a header's bodies."""
        if not file.endswith(".h"):
            return False
        chunks = chunks_of(Path(file))
        places = [chunk_at(chunks, self.places.of(c)[1]) for c in exported if self._file(c) == file]
        tested = [set(re.findall(r"(?:ifdef|defined)\W+(\w+)", str(p.conditions))) for p in places if p]
        defined = {c.name for c in chunks_of(self.unit.source) if c.directive == "define"}
        switches = defined.intersection(*tested)
        self.source.switches |= switches
        return bool(switches)

    def _ancestry(self, file: str) -> Iterator[str]:
        seen = set()
        while file and file not in seen:
            seen.add(file)
            yield file
            file = self.parents.get(file, ("", None))[0]

    def _splice(self, file: str, conditions: tuple[str, ...], holders: set[str]) -> None:
        """Adds the file's chunks, with those of each included file that holds definitions in its place."""
        chunks = self.local[file] = chunks_of(Path(file))
        included = {
            chunk_at(chunks, place): child for child, parent, place in self.inclusions if parent == file
        }
        folder = Path(file).parent
        for chunk in chunks:
            chunk.conditions = conditions + chunk.conditions
            child = included.get(chunk, "")
            # Another configuration's `#include "part.c"` is followed too, so that its stubs stay.
            name = INCLUDED_NAME.match(chunk.text)
            if name and name[1].endswith(".c") and (folder / name[1]).is_file():
                child = str((folder / name[1]).resolve())
            if chunk.directive and not chunk.nested and (child in holders or child.endswith(".c")):
                if child not in self.local:
                    self._splice(child, chunk.conditions, holders)
                continue
            self.source.chunks.append(chunk)
            self.source.folders[chunk] = folder
        self.source.inputs = sorted({*self.source.inputs, file})

    def _choose_includes(self) -> None:
        """The stub keeps the includes above the first code, and later ones that bring no definitions."""
        with_code = {
            self._chunk_of(cursor)
            for cursor in self.cursors
            if not libclang.is_inline(cursor)
            and self._file(cursor) not in self.local
            and cursor.is_definition()
        }
        entered = {
            chunk_at(self.local[parent], place)
            for _, parent, place in self.inclusions
            if parent in self.local
        }
        entered -= with_code - self._includes_setting_conditions()
        above_code = True
        for chunk in self.source.chunks:
            above_code = above_code and bool(chunk.directive)
            if chunk.directive == "include" and not chunk.nested and (above_code or chunk in entered):
                self.source.needed.add(chunk)

    def _includes_setting_conditions(self) -> set[Chunk | None]:
        """The includes that set a macro which an #if around one of the source's functions tests."""
        tested = identifiers(
            " ".join(line for c in self.source.chunks if c.is_function for line in c.conditions)
        )
        return {
            chunk_at(self.local[parent], place)
            for file in (self.parents if tested else ())
            if file not in self.local and names.macros_among(tested, [file])
            for parent, place in (self.parents.get(up, ("", 0)) for up in self._ancestry(file))
            if parent in self.local
        }

    def _chunk_of(self, cursor: Cursor) -> Chunk | None:
        """The declaration that holds the cursor, or the #include that brings it in."""
        start, place = self.places.of(cursor)
        for file in self._ancestry(start):
            if file in self.local:
                chunk = chunk_at(self.local[file], place)
                known = chunk in self.source.folders and chunk.directive in ("", "include")
                return chunk if known else None
            place = self.parents.get(file, ("", place))[1]
        return None

    def _is_included(self, cursor: Cursor) -> bool:
        # A library function's first declaration is the compiler's own, which a stub cannot rely on.
        return self._file(cursor) not in self.local and self._chunk_of(cursor) in self.source.needed

    def _need_types(self, symbol: Cursor) -> None:
        # A queue, because a chain of types can be longer than Python's recursion limit.
        queue = list(self._types_in(symbol))
        for declaration in queue:
            mark = self._file(declaration), declaration.hash
            if mark not in self.visited:
                self.visited.add(mark)
                if chunk := self._chunk_of(declaration):
                    self.source.needed.add(chunk)
                if mark[0] in self.local or libclang.is_invalid(declaration):
                    queue += [*self._types_in(declaration), declaration.canonical]

    def _types_in(self, declaration: Cursor) -> Iterator[Cursor]:
        for node in libclang.interface_nodes(declaration):
            if libclang.is_invalid(node):
                raise UnderstudyError(
                    f"{self._file(node)}:{node.location.line}: cannot read the type of '{node.spelling}'"
                )
            if has_kind(node, CursorKind.TYPE_REF, CursorKind.DECL_REF_EXPR):
                # A pointer to a struct that a header declares needs no definition.
                first = node.referenced.canonical
                if not has_kind(first, CursorKind.PARM_DECL):
                    yield node.referenced if self._file(first) in self.local else first
            elif has_kind(node, *_VALUE_HOLDERS, CursorKind.FUNCTION_DECL):
                held = (node.type if has_kind(node, *_VALUE_HOLDERS) else node.result_type).get_canonical()
                while has_kind(held, TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
                    held = held.element_type
                if has_kind(held, TypeKind.RECORD, TypeKind.ENUM):
                    yield held.get_declaration()
