"""Turns a C++ definition into a symbol, spelled so that it compiles at global scope."""

import re
from dataclasses import replace

from clang.cindex import Cursor, CursorKind, Type, TypeKind

from core.c import libclang
from core.c.checksums import stored_fingerprint
from core.c.libclang import ARRAY_TYPES, FUNCTION_TYPES, has_kind
from core.stubs.read import cpp_construct
from core.stubs.read.c_describe import (
    has_const_member,
    is_va_list,
    is_weak,
    literal_or_nothing,
    never_returns,
    written_attributes,
)
from core.stubs.read.cpp_names import qualifiers
from core.stubs.read.cpp_types import (
    REFERENCES,
    is_plain,
    is_public,
    named,
    owner,
    scope,
    spell,
    spell_parameter,
)
from core.stubs.read.outline import PARENTHESISED
from core.stubs.read.symbols import CppFunction, CppVariable, Parameter

_SPECIAL = (CursorKind.CONSTRUCTOR, CursorKind.DESTRUCTOR)


def describe_variable(cursor: Cursor, name: str, code: str) -> CppVariable:
    of = spell(cursor.type)
    signature = "thread_local " * libclang.is_thread_local(cursor) + named(
        of, scope(cursor) + cursor.spelling
    )
    canonical = cursor.type.get_canonical()
    if cursor.canonical != cursor and libclang.has_value(cursor.canonical):
        value = ""  # The class gives it.
    elif has_kind(canonical, *REFERENCES):
        value = f" = utbot_support::blank<{of}>()"
    elif is_plain(canonical) and (literal := literal_or_nothing(code.partition("=")[2])):
        value = f" = {literal}"
    else:
        value = f"{{{cpp_construct.arguments(canonical, cursor)}}}"
    return CppVariable(name=name, head=signature, weak=is_weak(written_attributes(cursor)), initialiser=value)


def prototype(cursor: Cursor) -> str:
    """A declaration for the namespace of a function or a variable."""
    start = 'extern "C" ' if cursor.mangled_name == cursor.spelling and scope(cursor) else "extern "
    if has_kind(cursor, CursorKind.VAR_DECL):
        start += "thread_local " * libclang.is_thread_local(cursor)
        return f"{start}{named(spell(cursor.type), cursor.spelling)};"
    start = 'extern "C" ' if cursor.mangled_name == cursor.spelling else ""
    return f"{start}{'[[noreturn]] ' * never_returns(cursor)}{_head(cursor, '')};"


def describe_function(cursor: Cursor, name: str) -> CppFunction:
    result, returns = cursor.result_type, not never_returns(cursor)
    gives_value = returns and not has_kind(result.get_canonical(), TypeKind.VOID)
    value = spell(libclang.unqualified(result)) if gives_value and is_public(result) else ""
    parameters, variadic = _parameters(cursor), cursor.type.get_canonical().is_function_variadic()
    has_public_types = all(each.passed for each in parameters) and bool(value) == gives_value
    return CppFunction(
        name=name,
        head=_head(cursor, scope(cursor)),
        weak=is_weak(written_attributes(cursor)),
        unique_name=f"{name}_{stored_fingerprint(_head(cursor, scope(cursor), with_names=False))}",
        parameters=tuple(parameters),
        variadic=variadic,
        returns=returns,
        gives_value=gives_value,
        value_type=value,
        holder_type=_holder(result, value),
        may_return_itself=_may_return_itself(cursor),
        has_zero_result=not has_kind(result.get_canonical(), TypeKind.RECORD, *REFERENCES)
        or is_plain(result),
        # `va_start` needs a named parameter.
        takes_handler=has_public_types and (not variadic or bool(list(cursor.get_arguments()))),
        initialisers=_initialisers(cursor),
    )


def _holder(result: Type, value: str) -> str:
    """The type that holds a result. One that cannot simply be assigned gets a wrapper."""
    if not value or (is_plain(result) and not has_const_member(result)):
        return value
    return (
        f"utbot_support::{'Referent' if has_kind(result.get_canonical(), *REFERENCES) else 'Slot'}<{value}>"
    )


def _may_return_itself(cursor: Cursor) -> bool:
    """Whether `*this` fits its result, as it does for assignments and chained setters."""
    record, result = owner(cursor), cursor.result_type.get_canonical()
    if record is None or cursor.is_static_method() or not has_kind(result, TypeKind.LVALUEREFERENCE):
        return False
    target = result.get_pointee()
    is_same = libclang.unqualified(target) == record.type.get_canonical()
    return bool(is_same and (target.is_const_qualified() or not cursor.is_const_method()))


def _arguments(cursor: Cursor) -> list[tuple[str, Type]]:
    """A name that the definition leaves out may be in the declaration."""
    pairs = zip(cursor.get_arguments(), cursor.canonical.get_arguments(), strict=True)
    taken = {each.spelling for each in cursor.get_arguments()} | {""}
    return [
        (own.spelling or (f"arg{number}" if first.spelling in taken else first.spelling), own.type)
        for number, (own, first) in enumerate(pairs, 1)
    ]


def _head(cursor: Cursor, prefix: str, *, with_names: bool = True) -> str:
    listed = [named(spell_parameter(of), name * with_names).strip() for name, of in _arguments(cursor)]
    listed += ["..."] * cursor.type.get_canonical().is_function_variadic()
    promise = re.search(
        rf"\) [^()]*?\b((?:noexcept|throw)\b(?:{PARENTHESISED})?)( -> .*)?$", cursor.type.spelling
    )
    tail = f"({', '.join(listed)}){qualifiers(cursor)}"
    if (promise and not has_kind(cursor, CursorKind.DESTRUCTOR)) or (
        promise
        and re.search(
            r"\b(noexcept|throw)\b",
            " ".join(t.spelling for t in cursor.canonical.get_tokens()).partition("{")[0],
        )
    ):
        tail += f" {promise[1]}"
    if has_kind(cursor, CursorKind.CONVERSION_FUNCTION):
        return f"{prefix}operator {spell(cursor.result_type)}{tail}"
    name = f"{prefix}{cursor.spelling}{tail}"
    return name if has_kind(cursor, *_SPECIAL) else named(spell(cursor.result_type), name)


def _initialisers(cursor: Cursor) -> tuple[str, ...]:
    record = owner(cursor)
    if record is None or not has_kind(cursor, CursorKind.CONSTRUCTOR):
        return ()
    return tuple(cpp_construct.initialisers(cursor, record, _arguments(cursor)))


def _parameters(cursor: Cursor) -> list[Parameter]:
    parameters = [_parameter(name, of) for name, of in _arguments(cursor)]
    record = owner(cursor)
    if record is None or cursor.is_static_method():
        return parameters
    this = Parameter("this", "", "self", "const volatile void *", "", "this", "this")
    if any(each.field == "self" for each in parameters):
        this = replace(this, field="self_")
    if is_public(record.type):
        pointer = " ".join([*re.findall(r"\w+", qualifiers(cursor)), spell(record.type), "*"])
        this = replace(this, kept=pointer, passed=pointer)
    return [this, *parameters]


def _parameter(name: str, of: Type) -> Parameter:
    written, canonical = spell(of), of.get_canonical()
    unrecorded = Parameter(name, written, name, "", written, f"static_cast<decltype({name}) &&>({name})")
    if not is_public(of):
        return replace(unrecorded, passed="")
    if is_va_list(of):
        return replace(unrecorded, argument=name)
    if has_kind(canonical, *ARRAY_TYPES, *FUNCTION_TYPES):
        is_output = has_kind(canonical, *ARRAY_TYPES) and not canonical.spelling.startswith("const ")
        return replace(unrecorded, kept=f"std::decay<{written}>::type", address=name, is_output=is_output)
    if not has_kind(canonical, TypeKind.POINTER, *REFERENCES):
        return replace(unrecorded, kept=_copy_of(of)) if is_plain(of) else unrecorded
    target = canonical.get_pointee()
    is_output = not target.is_const_qualified() and (is_plain(target) or has_kind(target, TypeKind.VOID))
    if has_kind(canonical, TypeKind.POINTER):
        return replace(unrecorded, kept=_copy_of(of), is_output=is_output)
    if target.is_const_qualified() and is_plain(target):
        # Often a temporary, whose address would be of no use.
        return replace(unrecorded, kept=f"utbot_support::Plain<{written}>")
    pointer = f"std::add_pointer<{written}>::type"
    return replace(unrecorded, kept=pointer, address=f"__builtin_addressof({name})", is_output=is_output)


def _copy_of(of: Type) -> str:
    return spell(libclang.unqualified(of))
