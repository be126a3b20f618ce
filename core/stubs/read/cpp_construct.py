"""Initialisers that let a stub construct any base, member or variable."""

from collections.abc import Sequence

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Type, TypeKind

from core.c import libclang
from core.c.libclang import has_kind
from core.stubs.read.cpp_types import REFERENCES, constructors, named, scope, spell

# A constructor's own parameters, which it passes on where the types match.
Available = Sequence[tuple[str, Type]]


def initialisers(constructor: Cursor, record: Cursor, available: Available) -> list[str]:
    """Members start as zero, so that the class's inline functions read nothing undefined."""
    if has_kind(record, CursorKind.UNION_DECL):
        return []
    direct = _bases(record)
    virtual = {base.type.get_canonical().spelling: base for base in _virtual_bases(record)}
    result = []
    for base in [*virtual.values(), *(base for base in direct if not libclang.is_virtual_base(base))]:
        given = arguments(base.type, constructor, available, is_base=True)
        result.append(f"{spell(base.type.get_canonical())}({given})")
    for member in record.get_children():
        if has_kind(member, CursorKind.FIELD_DECL) and member.spelling and not libclang.has_value(member):
            name, of = member.spelling, member.type.get_canonical()
            if has_kind(of, *REFERENCES):
                given = _passed_on(of, available) or f"utbot_support::blank<decltype(this->{name})>()"
                result.append(f"{name}({given})")
            elif not has_kind(of, TypeKind.INCOMPLETEARRAY):
                result.append(f"{name}({arguments(of, constructor, available)})")
    return result


def arguments(of: Type, real: Cursor, available: Available = (), *, is_base: bool = False) -> str:
    """Arguments for the type's simplest constructor, or else for the one that `real` calls."""
    if not has_kind(of.get_canonical(), TypeKind.RECORD):
        return ""
    declared = constructors(of)
    allowed = (AccessSpecifier.PUBLIC, AccessSpecifier.PROTECTED)[: 1 + is_base]
    usable = [
        required
        for each in declared
        if each.access_specifier in allowed
        and not each.is_deleted_method()
        and not _copies(each)
        and (not (required := _required(each)) or has_kind(each, CursorKind.CONSTRUCTOR))
        and not any("type-parameter-" in parameter.get_canonical().spelling for parameter in required)
    ]
    # The real one compiles, even if it is private to friends, inherited or an instance of a template.
    if not usable and (called := _called_constructor(of, real)):
        usable = [_required(called)]
    if usable:
        return ", ".join(_passed_on(each, available) or _blank(each) for each in min(usable, key=len))
    needs_arguments = [bool(_required(each)) for each in declared if not each.is_deleted_method()]
    if (needs_arguments and all(needs_arguments)) or _holds_reference(of):
        return f"utbot_support::blank<{spell(of.get_canonical())}>()"
    return ""


def _copies(constructor: Cursor) -> bool:
    return bool(constructor.is_copy_constructor() or constructor.is_move_constructor())


def _called_constructor(of: Type, real: Cursor) -> Cursor | None:
    """The one that a definition's initialisers call, or those of a constructor that it delegates to."""
    wanted, definitions = libclang.unqualified(of.get_canonical()), [real]
    for definition in definitions:
        children = (c for c in definition.get_children() if not has_kind(c, CursorKind.COMPOUND_STMT))
        for node in (node for child in children for node in libclang.descendants(child)):
            called = node.referenced if has_kind(node, CursorKind.CALL_EXPR) else None
            if called is None or not has_kind(called, CursorKind.CONSTRUCTOR) or _copies(called):
                continue
            if libclang.unqualified(node.type.get_canonical()) == wanted:
                return called
            body = called.get_definition()
            if body is not None and scope(body) == scope(real) and body not in definitions:
                definitions.append(body)
    return None


def _holds_reference(of: Type) -> bool:
    """An aggregate with a reference member has no default constructor."""
    fields = of.get_canonical().get_fields()
    return any(has_kind(f.type.get_canonical(), *REFERENCES) and not libclang.has_value(f) for f in fields)


def _required(constructor: Cursor) -> list[Type]:
    # A template shows its parameters only as children, and an inherited constructor only as arguments.
    children = (child for child in constructor.get_children() if has_kind(child, CursorKind.PARM_DECL))
    parameters = list(constructor.get_arguments()) or list(children)
    return [
        each.type for each in parameters if not libclang.has_value(each) and "..." not in each.type.spelling
    ]


def _passed_on(wanted: Type, available: Available) -> str:
    """The name of the stub's own parameter of this type, if it has one."""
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
