"""Spells C++ types so that they mean the same at global scope, and tells what can be done with them."""

import re

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Type, TypeKind

from core.c import libclang
from core.c.libclang import has_kind

CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.UNION_DECL)
REFERENCES = (TypeKind.LVALUEREFERENCE, TypeKind.RVALUEREFERENCE)
_MARKS = {TypeKind.POINTER: "*", TypeKind.LVALUEREFERENCE: "&", TypeKind.RVALUEREFERENCE: "&&"}
_ALIASES = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
_LINKAGE = (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL)


def owner(cursor: Cursor) -> Cursor | None:
    """The class that the declaration is a member of."""
    parent = cursor.semantic_parent
    return parent if parent is not None and has_kind(parent, *CLASSES) else None


def scope(cursor: Cursor) -> str:
    """What goes before the declaration's name: `net::Socket::`."""
    parent = cursor.semantic_parent
    if parent is None or has_kind(parent, CursorKind.TRANSLATION_UNIT):
        return ""
    if has_kind(parent, *CLASSES):
        return f"{_canonical(parent.type)}::"
    is_silent = has_kind(parent, *_LINKAGE) or not parent.spelling or libclang.is_inline_namespace(parent)
    return scope(parent) + ("" if is_silent else f"{parent.spelling}::")


def spell(of: Type) -> str:
    """Spells a type so that a name can simply follow it, even for an array or a function pointer."""
    text = _written(of)
    return f"utbot_support::Type<{text}>" if re.search(r"[(\[]", text) else text


def spell_parameter(of: Type) -> str:
    """A private type may be reachable only through the alias that the source wrote."""
    return spell(of) if is_public(of) or re.search(r"[(\[]", of.spelling) else str(of.spelling)


def named(type_name: str, name: str) -> str:
    return f"{type_name}{'' if type_name.endswith(('*', '&')) else ' '}{name}"


def _written(of: Type) -> str:
    """Keeps names such as `size_t`, which hold on every platform."""
    qualifiers = "const " * of.is_const_qualified() + "volatile " * of.is_volatile_qualified()
    for kind, mark in _MARKS.items():
        if has_kind(of, kind) and not re.search(r"[(\[]", inner := _written(of.get_pointee())):
            return named(inner, f"{mark}{qualifiers}").strip()
    if has_kind(of, TypeKind.ELABORATED, TypeKind.TYPEDEF):
        alias = of.get_declaration()
        if has_kind(alias, *_ALIASES) and owner(alias) is None:
            return f"{qualifiers}{scope(alias)}{alias.spelling}"
    return _canonical(of)


def _canonical(of: Type) -> str:
    text = of.get_canonical().spelling.replace("std::basic_string<char>", "std::string")
    return re.sub(r"\brestrict\b", "__restrict", text.replace("(anonymous namespace)::", ""))


def is_public(of: Type) -> bool:
    """Whether code outside every class may name the type."""
    of = of.get_canonical()
    if has_kind(of, *_MARKS):
        return is_public(of.get_pointee())
    if has_kind(of, TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
        return is_public(of.element_type)
    if has_kind(of, TypeKind.MEMBERPOINTER):
        return is_public(of.get_class_type()) and is_public(of.get_pointee())
    if has_kind(of, TypeKind.FUNCTIONPROTO):
        return all(map(is_public, [of.get_result(), *of.argument_types()]))
    if not has_kind(of, TypeKind.RECORD, TypeKind.ENUM):
        return True
    declaration = of.get_declaration()
    if (outer := owner(declaration)) is not None:
        hidden = declaration.access_specifier in (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED)
        if hidden or not is_public(outer.type):
            return False
    return all(is_public(of.get_template_argument_type(i)) for i in range(of.get_num_template_arguments()))


def is_plain(of: Type) -> bool:
    """Whether copying its bytes copies it, so that recording it runs no code and needs no heap."""
    of = of.get_canonical()
    if not has_kind(of, TypeKind.RECORD):
        return not has_kind(of, *REFERENCES, TypeKind.FUNCTIONPROTO) and of.get_size() > 0
    return of.get_size() > 0 and bool(of.is_pod())


def constructors(of: Type) -> list[Cursor]:
    declaration = of.get_canonical().get_declaration()
    children = list(declaration.get_children())
    if not any(has_kind(child, CursorKind.CONSTRUCTOR, CursorKind.FIELD_DECL) for child in children):
        # libclang shows no members for an instance of a template.
        children = libclang.template_members(declaration) or children
    return [child for child in children if libclang.is_constructor(child)]
