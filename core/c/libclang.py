"""What the libclang bindings lack, or do too slowly for every declaration of every header."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from typing import Any

from clang import cindex
from clang.cindex import (
    Cursor,
    CursorKind,
    LinkageKind,
    SourceLocation,
    StorageClass,
    TranslationUnit,
    Type,
    TypeKind,
)

ARRAY_TYPES = TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY, TypeKind.VARIABLEARRAY
FUNCTION_TYPES = TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO
_FUNCTION, _VARIABLE = CursorKind.FUNCTION_DECL.value, CursorKind.VAR_DECL.value
_INCLUDE = CursorKind.INCLUSION_DIRECTIVE.value
_SUPPRESS_INITIALIZERS, _TERSE_OUTPUT = 6, 17
_NEXT_SIBLING = 1
_IN_MACRO = 1 << 31
_POINTER = ctypes.c_void_p
_real_path = cache(os.path.realpath)


@cache
def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"clang_{name}", cindex.conf.lib))


def has_kind(node: Cursor | Type, *kinds: Any) -> bool:
    # `.kind` raises on kinds that are newer than the bindings.
    return node._kind_id in [kind.value for kind in kinds]


def candidates(unit: TranslationUnit) -> list[Cursor]:
    """Top-level variables, function definitions, and the main file's prototypes."""
    is_definition = _function("isCursorDefinition", ctypes.c_uint, Cursor)
    location = _function("getCursorLocation", SourceLocation, Cursor)
    in_main_file = _function("Location_isFromMainFile", ctypes.c_int, SourceLocation)
    places, main = Places(unit), _real_path(unit.spelling)

    def is_candidate(cursor: Cursor) -> bool:
        if cursor._kind_id != _FUNCTION:
            return bool(cursor._kind_id == _VARIABLE)
        if is_definition(cursor) or in_main_file(place := location(cursor)):
            return True
        # A name that a macro made is in no file. Finding where it expands is slow, so it comes last.
        return bool(place.int_data & _IN_MACRO) and places.of(cursor)[0] == main

    return _top_level(unit, is_candidate)


def declarations_and_includes(unit: TranslationUnit) -> list[Cursor]:
    return _top_level(unit, lambda cursor: cursor._kind_id in (_FUNCTION, _VARIABLE, _INCLUDE))


def _top_level(unit: TranslationUnit, is_wanted: Callable[[Cursor], bool]) -> list[Cursor]:
    found = []

    def visit(cursor: Cursor, _parent: Cursor, _data: object) -> int:
        if is_wanted(cursor):
            cursor._tu = unit
            found.append(cursor)
        return _NEXT_SIBLING

    cindex.conf.lib.clang_visitChildren(unit.cursor, cindex.callbacks["cursor_visit"](visit), None)
    return found


class Places:
    """Finds files and offsets in one parse. The bindings are slower, as they also count lines."""

    def __init__(self, unit: TranslationUnit) -> None:
        self.unit = unit
        self.paths: dict[int | None, str] = {None: ""}

    def of(self, cursor: Cursor) -> tuple[str, int]:
        return self._at(_function("getCursorLocation", SourceLocation, Cursor)(cursor))

    def span(self, cursor: Cursor) -> tuple[tuple[str, int], tuple[str, int]]:
        extent = cursor.extent
        return self._at(extent.start), self._at(extent.end)

    def included_by(self, directive: Cursor) -> str:
        return self._path(_function("getIncludedFile", _POINTER, Cursor)(directive))

    def inclusions(self) -> list[tuple[str, str, int]]:
        """Each included file, with the file and the offset of its #include."""
        found = []

        def visit(file: int, stack: Any, depth: int, _data: object) -> None:
            if depth:
                found.append((self._path(file), *self._at(stack[0])))

        visitor = ctypes.CFUNCTYPE(None, _POINTER, ctypes.POINTER(SourceLocation), ctypes.c_uint, _POINTER)
        _function("getInclusions", None, TranslationUnit, visitor, _POINTER)(self.unit, visitor(visit), None)
        return found

    def _at(self, location: SourceLocation) -> tuple[str, int]:
        file, offset = _POINTER(), ctypes.c_uint()
        expand = _function(
            "getExpansionLocation", None, SourceLocation, _POINTER, _POINTER, _POINTER, _POINTER
        )
        expand(location, ctypes.byref(file), None, None, ctypes.byref(offset))
        return self._path(file.value), offset.value

    def _path(self, file: int | None) -> str:
        if file not in self.paths:
            name = _function("getFileName", cindex._CXString, _POINTER)(file)
            self.paths[file] = _real_path(cindex._CXString.from_result(name))
        return self.paths[file]


def in_system_header(location: SourceLocation) -> bool:
    return bool(_function("Location_isInSystemHeader", ctypes.c_int, SourceLocation)(location))


def is_static(cursor: Cursor) -> bool:
    return bool(cursor.linkage == LinkageKind.INTERNAL)


def is_inline(cursor: Cursor) -> bool:
    return bool(_function("Cursor_isFunctionInlined", ctypes.c_uint, Cursor)(cursor))


def emits_symbol(cursor: Cursor) -> bool:
    """Whether a function or a variable is defined here, for other sources to link."""
    return bool(cursor.is_definition()) and cursor.linkage == LinkageKind.EXTERNAL and not is_inline(cursor)


def is_only_for_inlining(definition: Cursor) -> bool:
    """GNU's `extern inline`, as in fortified wrappers. The function is still defined elsewhere."""
    return definition.storage_class == StorageClass.EXTERN and "gnu_inline" in with_attributes(definition)


def is_inline_namespace(cursor: Cursor) -> bool:
    return bool(_function("Cursor_isInlineNamespace", ctypes.c_uint, Cursor)(cursor))


def is_virtual_base(cursor: Cursor) -> bool:
    return bool(_function("isVirtualBase", ctypes.c_uint, Cursor)(cursor))


def is_constructor(cursor: Cursor) -> bool:
    """A template of constructors is one too."""
    templated = _function("getTemplateCursorKind", ctypes.c_int, Cursor)(cursor)
    return has_kind(cursor, CursorKind.CONSTRUCTOR) or bool(templated == CursorKind.CONSTRUCTOR.value)


def template_members(instance: Cursor) -> list[Cursor]:
    template = cindex.conf.lib.clang_getSpecializedCursorTemplate(instance)
    definition = None if template is None else template.get_definition()
    return [] if definition is None else list(definition.get_children())


def has_value(declaration: Cursor) -> bool:
    """Whether a member, a variable or a parameter has an initialiser."""
    return printed(declaration, with_value=True) != printed(declaration)


def descendants(cursor: Cursor) -> list[Cursor]:
    found = [cursor]
    for node in found:
        found += node.get_children()
    return found


def is_invalid(cursor: Cursor) -> bool:
    return bool(_function("isInvalidDeclaration", ctypes.c_uint, Cursor)(cursor))


def unqualified(of: Type) -> Type:
    result = _function("getUnqualifiedType", Type, Type)(of)
    result._tu = of.translation_unit
    return result


def with_attributes(cursor: Cursor) -> str:
    """The declaration with macros expanded, or nothing if it has no attribute."""
    return printed(cursor) if _function("Cursor_hasAttrs", ctypes.c_uint, Cursor)(cursor) else ""


def printed(cursor: Cursor, *, with_value: bool = False) -> str:
    """The declaration with macros expanded, and no body."""
    policy = _function("getCursorPrintingPolicy", _POINTER, Cursor)(cursor)
    for option in (_TERSE_OUTPUT, _SUPPRESS_INITIALIZERS)[: 2 - with_value]:
        _function("PrintingPolicy_setProperty", None, _POINTER, ctypes.c_int, ctypes.c_uint)(
            policy, option, 1
        )
    text = _function("getCursorPrettyPrinted", cindex._CXString, Cursor, _POINTER)(cursor, policy)
    _function("PrintingPolicy_dispose", None, _POINTER)(policy)
    return str(cindex._CXString.from_result(text))


def is_thread_local(cursor: Cursor) -> bool:
    return bool(_function("getCursorTLSKind", ctypes.c_int, Cursor)(cursor))


def interface_nodes(declaration: Cursor) -> list[Cursor]:
    """A declaration's nodes, without its body or initial value."""
    found = [declaration]
    for node in found:
        value = None
        if has_kind(node, CursorKind.VAR_DECL):
            value = _function("Cursor_getVarDeclInitializer", Cursor, Cursor)(node).hash
        found += (
            child
            for child in node.get_children()
            if not has_kind(child, CursorKind.COMPOUND_STMT) and (value is None or child.hash != value)
        )
    return found
