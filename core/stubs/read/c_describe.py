"""Turns a libclang declaration into a symbol, spelled so that gcc and clang both accept it."""

import re

from clang.cindex import Cursor, CursorKind, Type, TypeKind

from core.c import libclang
from core.c.libclang import ARRAY_TYPES, FUNCTION_TYPES, has_kind
from core.stubs.read.outline import Chunk, identifiers
from core.stubs.read.symbols import C_ONLY_WORDS, Function, Parameter, Variable, declare
from core.stubs.variables import result_variable

_UNNAMED = re.compile(r"(?:(?:struct|union|enum) )?\((?:unnamed|anonymous)[^()]*? at .*?:\d+:\d+\)")
_BOUND = re.compile(r"\[([^\]]*)\]")
_ALIGNMENT = re.compile(r"_Alignas\(\d+\)|__attribute__\(\(aligned\(\d+\)\)\)")
_LONGEST_COPIED_VALUE = 400
_PROMOTED = (TypeKind.INT, TypeKind.UINT, TypeKind.DOUBLE)


def unnamed_type(chunk: Chunk) -> str:
    """The typedef that the stub's header gives to the `struct { ... }` of this definition."""
    return f"{Chunk(0, 0, chunk.code.partition('=')[0].rpartition('}')[2].split(',')[0], ()).name}_stub_type"


def written_attributes(cursor: Cursor) -> str:
    return f"{libclang.with_attributes(cursor)}\n{libclang.with_attributes(cursor.canonical)}"


def is_weak(attributes: str) -> bool:
    return bool(re.search(r"\(\((?:__)?weak(?:__)?\)\)|::weak\]", attributes))


def never_returns(function: Cursor) -> bool:
    marks = r"\b_Noreturn\b|\[\[(?:\w+::)?_*noreturn|\(\(noreturn\)\)$"
    return bool(
        re.search(marks, f"{written_attributes(function)}\n{function.type.get_canonical().spelling}", re.M)
    )


def describe(
    cursor: Cursor, chunk: Chunk, declared: bool, taken: set[str], weak: bool
) -> Function | Variable:
    name = cursor.spelling
    attributes = written_attributes(cursor)
    weak = weak or is_weak(attributes)
    label = cursor.mangled_name if "asm(" in attributes else ""
    if has_kind(cursor, CursorKind.VAR_DECL):
        return Variable(
            name=name,
            weak=weak,
            declared=declared,
            label=label,
            type=_with_written_bounds(_spell(cursor.type, chunk), chunk, name),
            thread_local=libclang.is_thread_local(cursor),
            alignment="".join(f"{match} " for match in _ALIGNMENT.findall(attributes)[:1]),
            value=_literal_value(chunk, name),
        )
    result, signature = cursor.result_type, cursor.type.get_canonical()
    returns = not never_returns(cursor)
    gives_value = returns and not has_kind(result.get_canonical(), TypeKind.VOID)
    prototyped = has_kind(signature, TypeKind.FUNCTIONPROTO)
    passed = list(signature.argument_types()) if prototyped else []
    return Function(
        name=name,
        weak=weak,
        declared=declared,
        label=label,
        result=_spell(result, chunk),
        value_type=_spell(libclang.unqualified(result), chunk) if gives_value else "",
        variable=_free_name(result_variable(name), taken),
        state=_free_name(f"{name}_stub", taken),
        assignable=not has_const_member(result),
        parameters=tuple(
            _parameter(
                parameter.spelling or f"arg{index + 1}",
                _passed_type(parameter.type, passed[index : index + 1]),
                chunk,
            )
            for index, parameter in enumerate(cursor.get_arguments())
        ),
        variadic=prototyped and signature.is_function_variadic(),
        returns=returns,
        shadowed=name in re.findall(r"\(\s*(\w+)\s*\)\s*\(", chunk.head),
        inline=_only_emits_symbol(cursor),
    )


def _free_name(name: str, taken: set[str]) -> str:
    return f"{name}_" if name in taken else name


def _only_emits_symbol(function: Cursor) -> bool:
    """As `extern inline int f(void);` does for a body in a header."""
    body = function.get_definition()
    is_declaration = libclang.is_inline(function) and not function.is_definition()
    return is_declaration and body is not None and not libclang.is_only_for_inlining(body)


def is_va_list(of: Type) -> bool:
    return bool(
        re.search(
            r"va_list$|__va_list_tag ?(\[1\]|\*)?$", f"{of.spelling}\n{of.get_canonical().spelling}", re.M
        )
    )


def _parameter(name: str, of: Type, chunk: Chunk) -> Parameter:
    written, canonical = _spell(of, chunk), of.get_canonical()
    field = f"{name}_" if name in C_ONLY_WORDS else name
    if is_va_list(of):
        # It is dead once the call returns, so only a handler can read it.
        return Parameter(name, written, field, "", written, name)
    kept, address, target = _spell(libclang.unqualified(of), chunk), "", None
    if has_kind(canonical, *ARRAY_TYPES):
        target, address = canonical.element_type, name
        # A typedef of an array hides its element, which may have no name.
        kept = f"__typeof__(&(*({written} *)0)[0])"
        if has_kind(of, *ARRAY_TYPES):
            kept = _pointer_to(_spell(of.element_type, chunk))
    elif has_kind(canonical, *FUNCTION_TYPES):
        kept, address = _pointer_to(written), name
    elif has_kind(canonical, TypeKind.POINTER):
        target = canonical.get_pointee()
    is_output = bool(
        target is not None
        and not has_kind(target, *FUNCTION_TYPES)
        and not target.is_const_qualified()
        and not canonical.spelling.startswith("const ") * has_kind(canonical, *ARRAY_TYPES)
    )
    is_c_only = re.search(r"\[[^\]]*[^\d\]]", kept) or identifiers(kept) & C_ONLY_WORDS - {"_Bool"}
    if is_c_only and target is not None and not has_kind(target, *FUNCTION_TYPES):
        # Neither a struct nor C++ can hold a pointer to an array of variable length.
        return Parameter(name, written, field, "void *", "void *", f"UTBOT_UNTYPED({name})", name, is_output)
    kept = re.sub(r"\brestrict\b", "__restrict", kept)
    return Parameter(name, written, field, kept, kept, name, address, is_output)


def _pointer_to(type_name: str) -> str:
    return declare(type_name, "(*)" if type_name.endswith(("]", ")")) else "*")


def _passed_type(written: Type, passed: list[Type]) -> Type:
    """An old-style definition receives `char` as `int`, and `float` as `double`."""
    if passed and has_kind(passed[0], *_PROMOTED) and written.get_size() < passed[0].get_size():
        return passed[0]
    return written


def _spell(of: Type, chunk: Chunk) -> str:
    text = re.sub(r"\btypeof ?", "__typeof__", of.spelling)
    text = _UNNAMED.sub(lambda _: unnamed_type(chunk), text)
    if "_Bool" in text and "_Bool" not in chunk.head and "bool" in identifiers(chunk.head):
        text = re.sub(r"\b_Bool\b", "bool", text)
    return text


def _with_written_bounds(type_name: str, chunk: Chunk, name: str) -> str:
    """`[SIZE]` holds in every configuration; the number that it expands to does not."""
    written = _BOUND.findall(chunk.head)
    if (
        chunk.name == name
        and len(written) == len(_BOUND.findall(type_name))
        and all(re.fullmatch(r"[A-Z0-9_ ()*/+-]+", bound) for bound in written)
    ):
        bounds = iter(written)
        return _BOUND.sub(lambda _: f"[{next(bounds)}]", type_name)
    return type_name.replace("[]", "[1]")


def _literal_value(chunk: Chunk, name: str) -> str:
    """The real initial value, where it is short and names nothing."""
    is_alone = chunk.name == name and "," not in chunk.head
    return literal_or_nothing(chunk.code.partition("=")[2]) if is_alone else ""


def literal_or_nothing(value: str) -> str:
    value = value.rstrip("; \t\n").strip()
    plain = not identifiers(value) and "#" not in value
    return value if plain and len(value) <= _LONGEST_COPIED_VALUE else ""


def has_const_member(of: Type) -> bool:
    held, seen = [of.get_canonical()], set()
    for each in held:
        if has_kind(each, TypeKind.CONSTANTARRAY):
            held.append(each.element_type.get_canonical())
        elif (
            has_kind(each, TypeKind.RECORD)
            and (key := (each.spelling, each.get_declaration().hash)) not in seen
        ):
            seen.add(key)
            members = [member.type.get_canonical() for member in each.get_fields()]
            if any(member.is_const_qualified() for member in members):
                return True
            held += members
    return False
