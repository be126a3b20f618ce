"""Reads the functions and globals of a linked source with libclang."""

from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clang.cindex import Cursor, CursorKind, TokenKind

from core.c import frontend, libclang
from core.c.commands import Unit
from core.c.libclang import has_kind
from core.support.forking import forked


@dataclass
class SourceCursors:
    """libclang's declarations of one source."""

    unit: Unit
    # What the file itself defines, in order.
    functions: list[Cursor]
    statics: list[Cursor]
    # Every other function and variable that it can see, by symbol.
    visible: dict[str, Cursor]

    @property
    def literals(self) -> list[str]:
        tokens = (token for function in self.functions for token in function.get_tokens())
        found = set()
        for token in tokens:
            with suppress(UnicodeDecodeError):
                found.add(token.spelling if token.kind == TokenKind.LITERAL else "0")
        return sorted(found)


def read_source(unit: Unit) -> SourceCursors:
    tree = frontend.parse(unit).tree
    places, source = libclang.Places(tree), SourceCursors(unit, [], [], {})
    for cursor in tree.cursor.get_children():
        if not has_kind(cursor, CursorKind.FUNCTION_DECL, CursorKind.VAR_DECL):
            continue
        is_function, is_static = has_kind(cursor, CursorKind.FUNCTION_DECL), libclang.is_static(cursor)
        if is_function and cursor.is_definition() and Path(places.of(cursor)[0]) == unit.source:
            source.functions.append(cursor)
        elif is_static and not is_function and not libclang.in_system_header(cursor.location):
            source.statics = [other for other in source.statics if other.spelling != cursor.spelling]
            source.statics.append(cursor)
        elif not is_static:
            source.visible[cursor.mangled_name] = cursor
    return source


def function_names(unit: Unit) -> set[str]:
    """Reads in a child process, so that a source that crashes the parser gives an error."""
    try:
        with forked(1) as pool:
            return pool.submit(_function_names, unit).result()
    except BrokenProcessPool as error:
        raise frontend.crash(unit) from error


def _function_names(unit: Unit) -> set[str]:
    return {function.spelling for function in read_source(unit).functions}
