"""Initialisers that let a stub construct any base, member or variable."""

from collections.abc import Sequence

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Type, TypeKind

from core.stubs import libclang
from core.stubs.cpp_types import REFERENCES, constructors, named, spell
from core.stubs.libclang import has_kind

# A constructor's own parameters, which it passes on where the types match.
Available = Sequence[tuple[str, Type]]


def initialisers(record: Cursor, available: Available) -> list[str]:
    """Members start as zero, so that the class's inline functions read nothing undefined."""
    if has_kind(record, CursorKind.UNION_DECL):
        return []
    direct = _bases(record)
    virtual = {base.type.get_canonical().spelling: base for base in _virtual_bases(record)}
    result = []
    for base in [*virtual.values(), *(base for base in direct if not libclang.is_virtual_base(base))]:
        result.append(f"{spell(base.type.get_canonical())}({arguments(base.type, available, is_base=True)})")
    for member in record.get_children():
        if has_kind(member, CursorKind.FIELD_DECL) and member.spelling and not libclang.has_value(member):
            name, of = member.spelling, member.type.get_canonical()
            if has_kind(of, *REFERENCES):
                given = _passed_on(of, available) or f"utbot_support::blank<decltype(this->{name})>()"
                result.append(f"{name}({given})")
            elif not has_kind(of, TypeKind.INCOMPLETEARRAY):
                result.append(f"{name}({arguments(of, available)})")
    return result


def arguments(of: Type, available: Available = (), *, is_base: bool = False) -> str:
    """For the simplest constructor. Nothing, if there is a default one."""
    if not has_kind(of.get_canonical(), TypeKind.RECORD):
        return ""
    declared = [(each, _required(each)) for each in constructors(of) if not each.is_deleted_method()]
    if not declared or any(not required for _, required in declared):
        return ""
    allowed = (AccessSpecifier.PUBLIC, AccessSpecifier.PROTECTED)[: 1 + is_base]
    usable = [
        required
        for each, required in declared
        if each.access_specifier in allowed
        and has_kind(each, CursorKind.CONSTRUCTOR)
        and not (each.is_copy_constructor() or each.is_move_constructor())
        and not any("type-parameter-" in parameter.get_canonical().spelling for parameter in required)
    ]
    if not usable:
        return f"utbot_support::blank<{spell(of.get_canonical())}>()"
    return ", ".join(_passed_on(each, available) or _blank(each) for each in min(usable, key=len))


def _required(constructor: Cursor) -> list[Type]:
    parameters = [child for child in constructor.get_children() if has_kind(child, CursorKind.PARM_DECL)]
    return [
        each.type for each in parameters if not libclang.has_value(each) and "..." not in each.type.spelling
    ]


def _passed_on(wanted: Type, available: Available) -> str:
    wanted = wanted.get_canonical()
    if has_kind(wanted, TypeKind.RECORD, TypeKind.RVALUEREFERENCE):
        return ""
    return next((name for name, of in available if of.get_canonical() == wanted), "")


def _blank(of: Type) -> str:
    canonical = of.get_canonical()
    if has_kind(canonical, TypeKind.POINTER) and canonical.spelling == "const char *":
        return '""'  # A real base, such as std::runtime_error, reads it.
    if has_kind(canonical, TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
        return f"utbot_support::blank<{named(spell(canonical.element_type), '*')}>()"
    return f"utbot_support::blank<{spell(of)}>()"


def _bases(record: Cursor) -> list[Cursor]:
    return [child for child in record.get_children() if has_kind(child, CursorKind.CXX_BASE_SPECIFIER)]


def _virtual_bases(record: Cursor) -> list[Cursor]:
    found = []
    for base in _bases(record):
        found += _virtual_bases(base.type.get_canonical().get_declaration())
        found += [base] * libclang.is_virtual_base(base)
    return found
