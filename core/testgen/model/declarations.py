"""Turns libclang's declarations and types into shapes."""

import re
import sys
from dataclasses import dataclass, field, replace

from clang.cindex import Cursor, CursorKind, Type, TypeKind

from core.c import libclang
from core.c.libclang import ARRAY_TYPES, FUNCTION_TYPES, has_kind
from core.support.errors import UnderstudyError
from core.testgen.model.literals import identifier
from core.testgen.model.shapes import CHAR, Array, Field, Opaque, Pointer, Record, Scalar, Shape, Signature

_SIGNED = TypeKind.SCHAR, TypeKind.SHORT, TypeKind.INT, TypeKind.LONG, TypeKind.LONGLONG
_UNSIGNED = TypeKind.UCHAR, TypeKind.USHORT, TypeKind.UINT, TypeKind.ULONG, TypeKind.ULONGLONG
_STANDARD_NAME = re.compile(r"u?int(8|16|32|64)_t|size_t")
_DEEPEST_TYPE, _FRAMES_PER_LEVEL, _MOST_STARS = 2000, 10, 256


@dataclass(frozen=True)
class Declaration:
    """A C function or variable, as a test sees it."""

    # What a test calls it, and what the linker does.
    name: str
    symbol: str
    shape: Shape
    is_static: bool = False
    is_constant: bool = False
    returns: bool = True
    parameter_names: tuple[str, ...] = ()


@dataclass
class TypeTable:
    """Every type that the declarations lead to. Sources share a type of the same name and members."""

    records: dict[object, Record] = field(default_factory=dict)
    enums: dict[object, Scalar] = field(default_factory=dict)
    callbacks: dict[str, Signature] = field(default_factory=dict)
    _tags: set[str] = field(default_factory=set)
    _depth: int = 0

    def __post_init__(self) -> None:
        # Our limit must come first: in a callback from libclang, a RecursionError is lost.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_TYPE * _FRAMES_PER_LEVEL))

    def declaration(self, cursor: Cursor) -> Declaration:
        canonical, name = cursor.type.get_canonical(), identifier(cursor.spelling)
        if has_kind(cursor, CursorKind.VAR_DECL):
            shape = self.shape(cursor.type) or Opaque(canonical.spelling, 1, 1)
            is_constant = canonical.is_const_qualified()
            while has_kind(canonical, *ARRAY_TYPES):
                canonical = canonical.element_type
                is_constant |= canonical.is_const_qualified()
            return Declaration(name, cursor.mangled_name, shape, libclang.is_static(cursor), is_constant)
        arguments = list(cursor.get_arguments())
        return Declaration(
            name,
            cursor.mangled_name,
            self._signature(canonical, cursor.result_type, [argument.type for argument in arguments]),
            libclang.is_static(cursor),
            returns=not canonical.spelling.endswith("((noreturn))"),
            parameter_names=tuple(identifier(argument.spelling) for argument in arguments),
        )

    def shape(self, written: Type) -> Shape | None:
        """None for void and for incomplete types."""
        if self._depth == _DEEPEST_TYPE:
            raise UnderstudyError(
                f"a type leads through more than {_DEEPEST_TYPE} pointers, arrays and members",
                "Hide part of the chain behind a pointer to an incomplete type.",
            )
        self._depth += 1
        try:
            return self._shape(written)
        finally:
            self._depth -= 1

    def _shape(self, written: Type) -> Shape | None:
        of = libclang.unqualified(written.get_canonical())
        size = of.get_size()
        if has_kind(of, TypeKind.POINTER):
            return self._pointer(
                written.get_pointee() if has_kind(written, TypeKind.POINTER) else of.get_pointee()
            )
        if has_kind(of, *FUNCTION_TYPES):
            parameters = list(of.argument_types()) if has_kind(of, TypeKind.FUNCTIONPROTO) else []
            return self._signature(of, of.get_result(), parameters)
        if has_kind(of, *ARRAY_TYPES):
            element = self.shape(written.element_type if has_kind(written, *ARRAY_TYPES) else of.element_type)
            return element and Array(element, max(of.get_array_size(), 0))
        if has_kind(of, TypeKind.VOID) or size < 0:
            return None
        if has_kind(of, TypeKind.RECORD) and "__va_list_tag" not in of.spelling:
            return self._record(of)
        if has_kind(of, TypeKind.ENUM):
            return self._enum(of)
        return _scalar(written, of) or Opaque(of.spelling, size, of.get_align())

    def _pointer(self, pointee: Type) -> Pointer:
        spelling = pointee.get_canonical().spelling
        if spelling.endswith("*" * _MOST_STARS):
            raise UnderstudyError(f"a pointer has more than {_MOST_STARS} levels", "Pass it as a void *.")
        if spelling.endswith("struct _IO_FILE"):
            return Pointer(None, is_stream=True)
        target = self.shape(pointee)
        if isinstance(target, Signature):
            self.callbacks.setdefault(target.callback, target)
        return Pointer(target if target and target.size else None)

    def _signature(self, of: Type, result: Type, parameters: list[Type]) -> Signature:
        variadic = has_kind(of, TypeKind.FUNCTIONPROTO) and of.is_function_variadic()
        return Signature(self.shape(result), tuple(map(self._parameter, parameters)), variadic)

    def _parameter(self, written: Type) -> Shape:
        shape = self.shape(written)
        if isinstance(shape, Array):
            return Pointer(shape.element if shape.element.size else None, least=max(shape.count, 1))
        if isinstance(shape, Signature):
            return self._pointer(written)
        return shape or Opaque(written.spelling, 1, 1)

    def _tag(self, of: Type) -> str:
        name = re.fullmatch(r"(?:struct |union |enum )?(\w+)", of.spelling)
        stem = tag = identifier(name[1]) if name else "unnamed"
        while tag in self._tags:
            tag = f"{stem}_{len(self._tags)}{'_' * (tag != stem)}" if tag == stem else f"{tag}_"
        self._tags.add(tag)
        return tag

    def _record(self, of: Type) -> Record:
        members = list(of.get_fields())
        key = of.get_declaration().get_usr(), of.spelling, *(member.type.spelling for member in members)
        if key not in self.records:
            keyword = "union" if has_kind(of.get_declaration(), CursorKind.UNION_DECL) else "struct"
            record = self.records[key] = Record(keyword, self._tag(of), of.get_size(), of.get_align())
            record.fields = [
                Field(
                    identifier(member.spelling) if re.fullmatch(r"\w+", member.spelling) else "",
                    self.shape(member.type) or Array(CHAR, 0),
                    member.get_field_offsetof(),
                    member.get_bitfield_width() if member.is_bitfield() else None,
                )
                for member in members
            ]
        return self.records[key]

    def _enum(self, of: Type) -> Scalar:
        declaration = of.get_declaration()
        members = [c for c in declaration.get_children() if has_kind(c, CursorKind.ENUM_CONSTANT_DECL)]
        values = tuple((identifier(member.spelling), member.enum_value) for member in members)
        if values not in self.enums:
            taken = {name for enum in self.enums.values() for name, _ in enum.enumerators}
            base = Scalar(f"enum {self._tag(of)}", of.get_size(), "enum", min(v for _, v in values) < 0)
            self.enums[values] = replace(base, enumerators=tuple(v for v in values if v[0] not in taken))
        return self.enums[values]


def _scalar(written: Type, of: Type) -> Scalar | None:
    if has_kind(of, TypeKind.CHAR_S):
        return CHAR
    if has_kind(of, TypeKind.BOOL):
        return Scalar("bool", 1, "bool")
    if has_kind(of, TypeKind.FLOAT, TypeKind.DOUBLE, TypeKind.LONGDOUBLE):
        return Scalar(of.spelling, of.get_size(), "float")
    if has_kind(of, TypeKind.CHAR_U):
        return Scalar("unsigned char", 1, "int")
    if has_kind(of, *_SIGNED, *_UNSIGNED):
        name = re.sub(r"\b(const|volatile) ", "", written.spelling)
        name = name if _STANDARD_NAME.fullmatch(name) else of.spelling
        return Scalar(name, of.get_size(), "int", has_kind(of, *_SIGNED))
    return None
