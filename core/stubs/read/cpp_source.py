"""Reads a C++ source: what it defines, and the part of its own text that those definitions need."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, LinkageKind

from core.c import frontend, libclang
from core.c.checksums import stored_fingerprint
from core.c.commands import Unit
from core.c.files import decode
from core.c.libclang import has_kind
from core.c.toolchain import system_name
from core.stubs.read import names
from core.stubs.read.cpp_describe import describe_function, describe_variable, prototype
from core.stubs.read.cpp_names import identifier
from core.stubs.read.cpp_types import CLASSES, owner, scope
from core.stubs.read.outline import BRANCHES, OPENERS, Chunk, blanked, outline
from core.stubs.read.source import ParsedSource, source_bytes
from core.stubs.read.symbols import CppFunction, CppVariable

_SCOPES = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL)
_FUNCTIONS = (
    *(CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD, CursorKind.CONVERSION_FUNCTION),
    *(CursorKind.CONSTRUCTOR, CursorKind.DESTRUCTOR),
)
_LOOKUP_RULES = (CursorKind.USING_DIRECTIVE, CursorKind.NAMESPACE_ALIAS)
_CONDITIONALS = (*OPENERS, *BRANCHES, "endif")
_INSTANTIATION = re.compile(r"(?m)^[ \t]*template\s+(?![\s<])[^;{]*")


@dataclass(eq=False)
class _Declaration:
    """A declaration at namespace scope, in the project's own files."""

    cursor: Cursor
    file: str
    start: int
    end: int
    # What opens each enclosing namespace or linkage block.
    openers: tuple[str, ...]


def read_cpp_source(unit: Unit) -> ParsedSource:
    return _Reader(unit).read()


def _wrapped(text: str, openers: tuple[str, ...]) -> str:
    return f"{' '.join(openers)}\n{text}\n{'}' * len(openers)}" if openers else text


def _opener(block: Cursor) -> str:
    if has_kind(block, CursorKind.NAMESPACE):
        return f"{'inline ' * libclang.is_inline_namespace(block)}namespace {block.spelling} {{"
    return 'extern "C++" {' if '"C++"' in libclang.printed(block).partition("{")[0] else 'extern "C" {'


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self.source, self.main = ParsedSource(unit), str(unit.source)
        self.tree = frontend.parse(unit).tree
        self.places = libclang.Places(self.tree)
        self.inclusions = frontend.inclusions(self.places)
        self.blocks: list[_Declaration] = []
        self.declarations = list(self._walk(self.tree.cursor, ()))
        self.texts: dict[str, bytes] = {}
        # The source, and the included files that hold definitions and so are read as part of it.
        self.local = {self.main}
        self.overloads: dict[tuple[str, str], set[str]] = defaultdict(set)
        for each in self.declarations:
            if has_kind(each.cursor, CursorKind.FUNCTION_DECL):
                self.overloads[scope(each.cursor), each.cursor.spelling].add(each.cursor.get_usr())

    def read(self) -> ParsedSource:
        parents = {file: parent for file, parent, _ in reversed(self.inclusions)}
        self.source.inputs = sorted({self.main, *parents})
        defined = [each for each in self.declarations if self._is_exported(each)]
        for each in defined:
            file = each.file
            while file and file not in self.local:
                self.local.add(file)
                file = parents.get(file, "")
        stubbed = [each for each in defined if self._can_stub(each)]
        self.symbols = self._describe(stubbed)
        self.needed = self._needed_by(stubbed)
        self._splice(self.main, (), {self.main})
        return self.source

    def _walk(self, parent: Cursor, openers: tuple[str, ...]) -> Iterator[_Declaration]:
        for cursor in parent.get_children():
            if libclang.in_system_header(cursor.location):
                self._refuse_system_definitions(cursor)
                continue
            (file, start), (_, end) = self.places.span(cursor)
            if file in ("", frontend.PREDEFINED):
                continue
            is_block = has_kind(cursor, *_SCOPES[:2]) or (
                has_kind(cursor, *_SCOPES) and libclang.printed(cursor).startswith('extern "')
            )
            if is_block:
                self.blocks.append(_Declaration(cursor, file, start, end, (*openers, _opener(cursor))))
                yield from self._walk(cursor, self.blocks[-1].openers)
            else:
                yield _Declaration(cursor, file, start, end, openers)

    def _refuse_system_definitions(self, outermost: Cursor) -> None:
        """A single-header library in an -isystem folder brings its bodies into the stub too."""
        queue = [] if _is_compilers_own(self.places.of(outermost)[0], self.source.unit) else [outermost]
        for cursor in queue:
            if has_kind(cursor, *_SCOPES):
                queue += cursor.get_children()
            elif (
                has_kind(cursor, *_FUNCTIONS) and libclang.emits_symbol(cursor) and not _is_templated(cursor)
            ):
                what, reason = scope(cursor) + cursor.displayname, "a system header defines it"
                self.source.refuse(self.places.of(cursor)[0], cursor.location.line, what, reason)

    def _text(self, file: str) -> bytes:
        if file not in self.texts:
            self.texts[file] = source_bytes(Path(file))
        return self.texts[file]

    def _code(self, each: _Declaration) -> str:
        return Chunk(0, 0, decode(self._text(each.file)[each.start : each.end]), ()).code

    def _is_exported(self, each: _Declaration) -> bool:
        cursor = each.cursor
        if not has_kind(cursor, *_FUNCTIONS, CursorKind.VAR_DECL) or cursor.linkage != LinkageKind.EXTERNAL:
            return False
        if _is_templated(cursor):
            return False
        if has_kind(cursor, CursorKind.VAR_DECL):
            is_inline = re.search(r"\b(inline|constexpr)\b", self._code(each).partition("=")[0])
            is_member_in_source = owner(cursor) is not None and each.file == self.main
            return bool(cursor.is_definition() and (not is_inline or is_member_in_source))
        has_body = cursor.is_definition() or cursor.is_default_method()
        is_main = cursor.spelling == "main" and not scope(cursor)
        return bool(
            has_body and not libclang.is_inline(cursor) and not cursor.is_deleted_method() and not is_main
        )

    def _can_stub(self, each: _Declaration) -> bool:
        cursor, reason = each.cursor, ""
        if re.match(r"template\b", self._code(each)):
            reason = "it is a specialisation of a template"
        elif re.search(r"\((lambda|unnamed|anonymous (?!namespace))", cursor.type.get_canonical().spelling):
            reason = "its type has no name"
        elif re.match(r"operator (new|delete)", cursor.spelling):
            reason = "it allocates or frees memory for other code"
        elif has_kind(cursor, CursorKind.VAR_DECL) and "constexpr" in self._code(each).partition("=")[0]:
            return False
        if reason:
            self._refuse(each.file, each.start, f"{scope(cursor)}{cursor.displayname}", reason)
        return not reason

    def _refuse(self, file: str, offset: int, what: str, reason: str) -> None:
        line = self._text(file).count(b"\n", 0, offset) + 1
        self.source.refuse(file, line, what, reason)

    def _is_overloaded(self, cursor: Cursor) -> bool:
        if (record := owner(cursor)) is None:
            return len(self.overloads[scope(cursor), cursor.spelling]) > 1
        namesakes = [
            c for c in record.get_children() if has_kind(c, *_FUNCTIONS) and c.spelling == cursor.spelling
        ]
        return sum(not each.is_deleted_method() for each in namesakes) > 1

    def _describe(self, stubbed: list[_Declaration]) -> dict[_Declaration, CppVariable | CppFunction]:
        identifiers = {
            each: identifier(
                each.cursor,
                is_overloaded=has_kind(each.cursor, *_FUNCTIONS) and self._is_overloaded(each.cursor),
            )
            for each in stubbed
        }
        uses, symbols = Counter(identifiers.values()), {}
        for each, name in identifiers.items():
            cursor = each.cursor
            if uses[name] > 1:
                name += f"_{stored_fingerprint(scope(cursor) + cursor.displayname)[:4]}"
            symbol: CppVariable | CppFunction
            if has_kind(cursor, CursorKind.VAR_DECL):
                symbol = describe_variable(cursor, name, self._code(each))
            else:
                symbol = describe_function(cursor, name)
            place = each.file, cursor.location.line, f"{scope(cursor)}{cursor.displayname}"
            symbols[each] = replace(symbol, spelling=cursor.spelling, place=place)
        return symbols

    def _needed_by(self, stubbed: list[_Declaration]) -> set[_Declaration]:
        """The source's own declarations that the stubs cannot compile without. The rest is real code."""
        own = [each for each in self.declarations if each.file in self.local]
        queue = [node for each in stubbed for node in _interface(each.cursor)]
        needed = {each for each in own if has_kind(each.cursor, *_LOOKUP_RULES)}
        members = defaultdict(list)
        for each in own:
            if each not in self.symbols and not self._is_exported(each):
                members[each.cursor.canonical.hash].append(each)
                # A class's inline members may be defined after it.
                if (record := owner(each.cursor)) is not None and has_kind(each.cursor, *_FUNCTIONS):
                    members[record.canonical.hash].append(each)
                if has_kind(each.cursor, CursorKind.USING_DECLARATION) and self._names_outside(each.cursor):
                    needed.add(each)
        seen = set()
        for node in queue:
            target = node.referenced
            while target is not None and (key := target.canonical.hash) not in seen:
                seen.add(key)
                for each in members.get(key, []):
                    if each not in needed:
                        needed.add(each)
                        queue += libclang.descendants(each.cursor)
                # A member may hold a class that only the source completes.
                if has_kind(target, *CLASSES) and not libclang.in_system_header(target.location):
                    queue += _held_types(target)
                target = target.semantic_parent
        return needed

    def _names_outside(self, using: Cursor) -> bool:
        return not any(
            has_kind(each.cursor, *CLASSES, CursorKind.FUNCTION_DECL)
            and each.file in self.local
            and each.cursor.spelling == using.spelling
            for each in self.declarations
        )

    def _splice(self, file: str, outer: tuple[str, ...], entered: set[str]) -> None:
        data, source = self._text(file), self.source
        for match in _INSTANTIATION.finditer(blanked(data.decode("latin-1"))):
            self._refuse(file, match.end(), " ".join(match[0].split()), "it instantiates a template")
        here = [each for each in self.declarations if each.file == file]
        directives = [
            replace(chunk, nested=False, conditions=outer + chunk.conditions)
            for chunk in outline(data).chunks
            if chunk.directive and not any(each.start < chunk.start < each.end for each in here)
        ]
        ending = Chunk(len(data), len(data), "", outer, "endif")
        conditions, position, waiting = outer, 0, []
        events: list[Chunk | _Declaration] = [*directives, *here, ending]
        for event in sorted(events, key=lambda event: event.start):
            if isinstance(event, _Declaration):
                waiting.append(event)
                self._copy(event, conditions, here)
                continue
            if event.directive in _CONDITIONALS:
                self._close_region(conditions, waiting, decode(data[position : event.start]))
                conditions, position, waiting = event.conditions, event.end, []
            if event is ending:
                return
            included = (
                c for c, parent, at in self.inclusions if parent == file and event.start <= at <= event.end
            )
            child = next(included, "")
            if child in self.local:
                if child not in entered:
                    self._splice(child, conditions, entered | {child})
                continue
            source.chunks.append(event)
            source.folders[event] = Path(file).parent
            if event.directive == "include":
                around = [b.openers for b in self.blocks if b.file == file and b.start < event.start < b.end]
                source.copies[event] = _wrapped(event.code, max(around, key=len, default=()))

    def _copy(self, each: _Declaration, conditions: tuple[str, ...], neighbours: list[_Declaration]) -> None:
        cursor = each.cursor
        if each in self.symbols and owner(cursor) is None and cursor.lexical_parent == cursor.semantic_parent:
            first = cursor.canonical
            is_declared = self.places.of(first)[0] not in self.local and not has_kind(
                first.lexical_parent, *CLASSES
            )
            text = "" if is_declared else self._prototype(cursor)
        elif each in self.symbols or each not in self.needed:
            # Only a prototype in the source declares a function that is defined by its qualified name.
            text = ""
            if has_kind(cursor, CursorKind.FUNCTION_DECL) and not cursor.is_definition():
                text = (
                    self._prototype(cursor)
                    if any(s.cursor.canonical == cursor.canonical for s in self.symbols)
                    else ""
                )
        else:
            # `typedef struct {...} name` is two declarations, and one holds the other.
            is_inside = any(
                other in self.needed and other.start <= each.start and each.end < other.end
                for other in neighbours
            )
            is_function = has_kind(cursor, *_FUNCTIONS, CursorKind.FUNCTION_TEMPLATE)
            text = "" if is_inside else self._code(each)
            text += ";" * bool(text and not (is_function and text.endswith("}")))
        if text:
            chunk = Chunk(each.start, each.end, text, conditions)
            self.source.chunks.append(chunk)
            self.source.folders[chunk] = Path(each.file).parent
            self.source.copies[chunk] = _wrapped(re.sub(r"\n\s*\n", "\n", text), each.openers)

    def _prototype(self, cursor: Cursor) -> str:
        """The prototype, shielded from any macro that has the function's name."""
        name, text = cursor.spelling, prototype(cursor)
        if not names.macros_among({name}, self.source.inputs):
            return text
        return f'#pragma push_macro("{name}")\n#undef {name}\n{text}\n#pragma pop_macro("{name}")'

    def _close_region(self, conditions: tuple[str, ...], found: list[_Declaration], text: str) -> None:
        """The stretch between two conditional directives is the origin of every symbol in it."""
        if not re.sub(r"(?m)^\s*#.*", "", blanked(text).replace("\\\n", "")).strip():
            return
        source, origin = self.source, stored_fingerprint(str(conditions))
        while origin in source.origins:
            origin = stored_fingerprint(origin)
        source.origins[origin] = Chunk(0, 0, "", conditions)
        source.chunks.append(source.origins[origin])
        source.active |= {origin} if found else set()
        source.symbols += [(self.symbols[each], origin) for each in found if each in self.symbols]


@cache
def _is_compilers_own(file: str, unit: Unit) -> bool:
    return bool(system_name(Path(file), unit))


def _is_templated(cursor: Cursor) -> bool:
    parent = cursor.semantic_parent
    while has_kind(parent, *CLASSES):
        parent = parent.semantic_parent
    return has_kind(parent, CursorKind.CLASS_TEMPLATE, CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)


def _interface(definition: Cursor) -> Iterator[Cursor]:
    """Its signature, without a body, a value or a constructor's initialisers."""
    yield definition.semantic_parent
    for child in definition.get_children():
        if has_kind(child, CursorKind.TYPE_REF, CursorKind.TEMPLATE_REF, CursorKind.PARM_DECL):
            yield from libclang.descendants(child)


def _held_types(record: Cursor) -> Iterator[Cursor]:
    for member in record.get_children():
        if (
            has_kind(member, CursorKind.FIELD_DECL)
            and member.type.get_canonical().get_num_template_arguments() > 0
        ):
            yield from libclang.descendants(member)
