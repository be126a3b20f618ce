"""What the libclang bindings lack, or do too slowly for every declaration of every header."""

import ctypes
from collections.abc import Iterator
from functools import cache
from typing import Any

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation, TranslationUnit, Type

_FUNCTION, _VARIABLE = CursorKind.FUNCTION_DECL.value, CursorKind.VAR_DECL.value
_SUPPRESS_INITIALIZERS, _TERSE_OUTPUT = 6, 17
_NEXT_SIBLING = 1


@cache
def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"clang_{name}", cindex.conf.lib))


def has_kind(node: Cursor | Type, *kinds: Any) -> bool:
    # `.kind` raises on kinds that are newer than the bindings.
    return any(node._kind_id == kind.value for kind in kinds)


def candidates(unit: TranslationUnit) -> list[Cursor]:
    """Top-level variables, function definitions, and the main file's prototypes."""
    is_definition = _function("isCursorDefinition", ctypes.c_uint, Cursor)
    location = _function("getCursorLocation", SourceLocation, Cursor)
    in_main_file = _function("Location_isFromMainFile", ctypes.c_int, SourceLocation)
    found = []

    def visit(cursor: Cursor, _parent: Cursor, _data: object) -> int:
        kind = cursor._kind_id
        if kind == _VARIABLE or (
            kind == _FUNCTION and (is_definition(cursor) or in_main_file(location(cursor)))
        ):
            cursor._tu = unit
            found.append(cursor)
        return _NEXT_SIBLING

    cindex.conf.lib.clang_visitChildren(unit.cursor, cindex.callbacks["cursor_visit"](visit), None)
    return found


def in_system_header(location: SourceLocation) -> bool:
    return bool(_function("Location_isInSystemHeader", ctypes.c_int, SourceLocation)(location))


def is_inline(cursor: Cursor) -> bool:
    return bool(_function("Cursor_isFunctionInlined", ctypes.c_uint, Cursor)(cursor))


def is_invalid(cursor: Cursor) -> bool:
    return bool(_function("isInvalidDeclaration", ctypes.c_uint, Cursor)(cursor))


def unqualified(of: Type) -> Type:
    result = _function("getUnqualifiedType", Type, Type)(of)
    result._tu = of.translation_unit
    return result


def with_attributes(cursor: Cursor) -> str:
    """The declaration with macros expanded, or nothing if it has no attribute."""
    if not _function("Cursor_hasAttrs", ctypes.c_uint, Cursor)(cursor):
        return ""
    pointer = ctypes.c_void_p
    policy = _function("getCursorPrintingPolicy", pointer, Cursor)(cursor)
    for option in _SUPPRESS_INITIALIZERS, _TERSE_OUTPUT:
        _function("PrintingPolicy_setProperty", None, pointer, ctypes.c_int, ctypes.c_uint)(policy, option, 1)
    text = _function("getCursorPrettyPrinted", cindex._CXString, Cursor, pointer)(cursor, policy)
    _function("PrintingPolicy_dispose", None, pointer)(policy)
    return str(cindex._CXString.from_result(text))


def is_thread_local(cursor: Cursor) -> bool:
    return bool(_function("getCursorTLSKind", ctypes.c_int, Cursor)(cursor))


def interface_nodes(cursor: Cursor) -> Iterator[Cursor]:
    """A declaration's nodes, without its body or initial value."""
    yield cursor
    value = None
    if has_kind(cursor, CursorKind.VAR_DECL):
        value = _function("Cursor_getVarDeclInitializer", Cursor, Cursor)(cursor).hash
    for child in cursor.get_children():
        if not has_kind(child, CursorKind.COMPOUND_STMT) and (value is None or child.hash != value):
            yield from interface_nodes(child)
