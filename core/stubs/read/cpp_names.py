"""The identifier that a test knows a C++ function by."""

import re

from clang.cindex import Cursor, CursorKind, RefQualifierKind

from core.c.libclang import has_kind
from core.stubs.read.cpp_types import scope, spell, spell_parameter

_OPERATORS = {
    **{"+": "plus", "-": "minus", "*": "star", "/": "slash", "%": "percent", "^": "xor", "&": "amp"},
    **{"|": "pipe", "~": "tilde", "!": "not", "=": "assign", "<": "lt", ">": "gt", ",": "comma"},
    **{"==": "eq", "!=": "ne", "<=": "le", ">=": "ge", "<=>": "compare", "&&": "and", "||": "or"},
    **{"<<": "shl", ">>": "shr", "++": "inc", "--": "dec", "->": "arrow", "->*": "arrow_star"},
    **{"()": "call", "[]": "index"},
}
_TYPE_MARKS = {"&&": "rref", "&": "ref", "*": "ptr", "[": "array", "...": "va"}


def identifier(cursor: Cursor, *, is_overloaded: bool) -> str:
    words = [*_words(scope(cursor)), _own_name(cursor)]
    if is_overloaded:
        types = [_short(spell_parameter(parameter.type)) for parameter in cursor.get_arguments()]
        words += [word for text in types for word in _words(text)] or ["void"]
        words += ["va"] * cursor.type.get_canonical().is_function_variadic()
        words += _words(qualifiers(cursor))
    return "_".join(words)


def qualifiers(function: Cursor) -> str:
    """A member function's `const`, `volatile` and `&`, each after a space."""
    tail = function.type.spelling.partition(" noexcept")[0].rpartition(")")[2]
    reference = {RefQualifierKind.LVALUE: " &", RefQualifierKind.RVALUE: " &&"}
    return str(
        " const" * function.is_const_method()
        + " volatile" * ("volatile" in tail and "->" not in tail)
        + reference.get(function.type.get_canonical().get_ref_qualifier(), "")
    )


def _own_name(cursor: Cursor) -> str:
    if has_kind(cursor, CursorKind.CONSTRUCTOR):
        return "ctor"
    if has_kind(cursor, CursorKind.DESTRUCTOR):
        return "dtor"
    if has_kind(cursor, CursorKind.CONVERSION_FUNCTION):
        return "_".join(["operator", *_words(_short(spell(cursor.result_type)))])
    sign = cursor.spelling.removeprefix("operator").strip()
    if sign in _OPERATORS:
        return f"operator_{_OPERATORS[sign]}"
    if sign.endswith("=") and sign[:-1] in _OPERATORS:
        return f"operator_{_OPERATORS[sign[:-1]]}_assign"
    return "_".join(_words(cursor.spelling))


def _short(type_name: str) -> str:
    return re.sub(r"utbot_support::Type|\w*::", " ", type_name)


def _words(text: str) -> list[str]:
    return [_TYPE_MARKS.get(word, word) for word in re.findall(r"\w+|&&|[&*\[]|\.\.\.", text)]
