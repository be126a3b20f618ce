"""The stub's header: the source's includes, conditions and own types, and a record of each symbol."""

import os
import re
from collections import defaultdict
from pathlib import Path

from core.c.checksums import stored_checksum
from core.c.toolchain import system_name
from core.stubs.layout import Layout, StubFiles
from core.stubs.read import names
from core.stubs.read.c_describe import unnamed_type
from core.stubs.read.outline import BRANCHES, OPENERS, Chunk, identifiers
from core.stubs.read.source import INCLUDED_NAME, ParsedSource
from core.stubs.read.symbols import CppSymbol, Function
from core.stubs.render import edit_checksums
from core.stubs.render.entries import StubEntry
from core.stubs.render.header_records import FORMAT, PREINCLUDED, render_record, without_records

_INCLUDES = re.compile(rf"ifndef {PREINCLUDED}\s(.*?)#\s*endif", re.S)
_SAVED_MACRO = re.compile(r'#\s*pragma\s+(?:push|pop)_macro\s*\(\s*"(\w+)')
_UNSHADOWING = re.compile(r"ifdef UTBOT_DEFINING((?:\s*#\s*undef \S+)+)")
_TEMPLATE = """\
/* clang-format off */
/* Understudy stub header, format {format}. Each sync rewrites it: edit the {suffix} file instead.
 * Source: {source}
 */
/* {checksum} */
#ifndef {guard}
#define {guard}

#include "{support}"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
{body}
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
"""
_C_BODY = """\
#ifdef __cplusplus
{for_cpp}extern "C" {{
#endif

{body}

#ifdef __cplusplus
}}
#endif"""


def render_header(source: ParsedSource, entries: list[StubEntry], previous: str, layout: Layout) -> str:
    stub = layout.stub_of(source.unit)
    records = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.key):
        records[source.origins[entry.origin]].append(render_record(entry))
    if source.unit.is_header:
        copied = {}
        lines = [f"#ifndef {PREINCLUDED}", *_includes(source, previous, stub, layout), "#endif"]
    elif stub.is_cpp:
        copied = {c: _relocate(text, source.folders[c], stub, layout) for c, text in source.copies.items()}
        copied, lines = copied | _macros(source, copied, records), []
    else:
        copied, lines = _copied_text(source, records, previous, stub, layout), []
    covered = range(0)
    opened: list[int] = []
    for chunk in source.chunks:
        if chunk.nested and chunk.start in covered:
            continue
        if chunk.directive in OPENERS:
            opened.append(len(lines))
        if chunk.directive == "endif" and opened:
            start = opened.pop()
            while re.match(r"#\s*el", lines[-1]):
                lines.pop()
            if len(lines) == start + 1:
                lines.pop()
                continue
        if chunk.directive in (*OPENERS, *BRANCHES, "endif"):
            lines.append(chunk.code)
        elif chunk in copied:
            lines.append(copied[chunk])
        if not chunk.nested:
            covered = range(chunk.start, chunk.end if chunk in copied else 0)
        lines += records.get(chunk, [])
    lines += _unshadowing(source, entries, previous)
    body = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    name = stub.header.relative_to(layout.stubs).as_posix()
    guard = f"UTBOT_{re.sub('[^A-Z0-9]+', '_', stub.header.name.upper())}_{stored_checksum(name)[:6].upper()}"
    label = layout.label_of(source.unit).replace("*", "?").replace("\n", "?")
    for_cpp = "#include <stdbool.h>\n" if "_Bool" in body else ""
    support = os.path.relpath(layout.stubs / f"utbot{stub.header.suffix}", stub.header.parent)
    body = f"\n{body}\n" if stub.is_cpp else _C_BODY.format(for_cpp=for_cpp, body=body)
    fields = {"support": support, "suffix": stub.code.suffix, "format": FORMAT, "source": label}
    text = _TEMPLATE.format(**fields, guard=guard, body=body, checksum=edit_checksums.CHECKSUM_MARK)
    return text.replace(
        f"/* {edit_checksums.CHECKSUM_MARK} */",
        f"/* {edit_checksums.checksum_of(without_records(text))} */",
        1,
    )


def _includes(source: ParsedSource, previous: str, stub: StubFiles, layout: Layout) -> list[str]:
    """What a header's stub includes. If tests reach the header in several ways, the first sync's stays."""
    unit, block = source.unit, _INCLUDES.search(previous)
    if block and (unit.is_part or unit.is_preincluded):
        paths = [stub.header.parent / name for name in INCLUDED_NAME.findall(block[1]) if "/" in name]
        if all(path.exists() for path in paths):
            return [line.strip() for line in block[1].strip().splitlines()]
    return [
        f"#include <{name}>"
        if (name := system_name(header, unit))
        else f'#include "{_spelling(header, stub, layout) or header.name}"'
        for header in source.needed_headers
    ]


def _unshadowing(source: ParsedSource, entries: list[StubEntry], previous: str) -> list[str]:
    """A macro named like a symbol would rewrite its stub's definition. Tests still see the macro."""
    written = {
        symbol.spelling if isinstance(symbol, CppSymbol) else symbol.name
        for symbol, _ in source.symbols
        if not (isinstance(symbol, Function) and symbol.shadowed)
    }
    shadowed = names.macros_among(written, source.inputs) | (written & source.unit.flags.macros.keys())
    # Another configuration may include a header that this one does not.
    if block := _UNSHADOWING.search(previous):
        shadowed |= set(re.findall(r"undef (\S+)", block[1])) & {*written, *(e.name for e in entries)}
    lines = [f"#undef {name}" for name in sorted(shadowed)]
    return ["", "#ifdef UTBOT_DEFINING", *lines, "#endif"] if lines else []


def _copied_text(
    source: ParsedSource, records: dict[Chunk, list[str]], previous: str, stub: StubFiles, layout: Layout
) -> dict[Chunk, str]:
    texts = {}
    for chunk in source.chunks:
        if chunk.directive == "include" and not chunk.nested:
            texts[chunk] = _relocate(chunk.code, source.folders[chunk], stub, layout)
        elif not chunk.directive and not chunk.is_function:
            texts[chunk] = _relocate(_type_definition(chunk), source.folders[chunk], stub, layout)
    needed = {text for chunk, text in texts.items() if chunk in source.needed}
    # Whatever the old header copied stays: another configuration, or an edited body, may need it.
    present = edit_checksums.canonical(without_records(previous))
    copied = {
        chunk: text
        for chunk, text in texts.items()
        if text and (text in needed or (previous and edit_checksums.canonical(text) in present))
    }
    return copied | _macros(source, copied, records)


def _macros(
    source: ParsedSource, copied: dict[Chunk, str], records: dict[Chunk, list[str]]
) -> dict[Chunk, str]:
    """The source's macros that the header repeats: those before an include, and those that it uses."""
    kept = {}
    used: set[str] = set()
    has_types = any(not chunk.directive for chunk in copied)
    macros = [chunk for chunk in source.chunks if chunk.directive in ("define", "undef")]
    while True:
        known, precedes_include = len(used), False
        for chunk in reversed(source.chunks):
            precedes_include = precedes_include or bool(
                chunk in copied and re.search(r"#\s*include", copied[chunk])
            )
            is_macro = chunk.directive in ("define", "undef") and chunk.name not in source.switches
            saved = _SAVED_MACRO.match(chunk.text)
            if is_macro and (chunk.name in used or (precedes_include and not chunk.nested)):
                kept[chunk] = chunk.code
                if chunk.name == "_GNU_SOURCE" and chunk.directive == "define":
                    kept[chunk] = f"#ifndef _GNU_SOURCE\n{chunk.code}\n#endif"  # g++ predefines it.
            elif (has_types and re.match(r"#\s*pragma\s+pack\b", chunk.text)) or (
                saved and (saved[1] in used or precedes_include)
            ):
                kept[chunk] = chunk.code
            elif chunk not in copied and chunk not in records:
                continue
            used |= identifiers(" ".join([kept.get(chunk) or copied.get(chunk, ""), *chunk.conditions]))
            if chunk in records:
                used |= identifiers(" ".join(re.findall(r"\[.*?\]", chunk.head)))
                used |= {c.name for c in macros if c.directive == "undef" and c.name == chunk.name}
        if len(used) == known:
            return kept


def _type_definition(chunk: Chunk) -> str:
    """The part of a declaration that defines a type."""
    code = re.sub(r"[ \t]+\n", "\n", re.sub(r"\n\s*\n", "\n", chunk.code))
    if re.match(r"(__extension__\s+)?typedef\b|(struct|union)\s+\w+\s*;", code):
        return code
    body = re.match(r"[^={]*?\b((?:struct|union|enum)\b[^={]*)\{", code)
    if not body:
        # A macro call may define types. A function's prototype or a variable does not.
        return code if re.match(r"[A-Z_][A-Z0-9_]*\s*\([^=]*\);?$", code) else ""
    depth = 0
    for brace in re.finditer(r"[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            rest = re.match(r"(\s*__attribute__\s*\(\(.*?\)\)+|\s*[A-Z_]+(?=\s*;))*", code[brace.end() :])
            end = brace.end() + (rest.end() if rest else 0)
            if code[end:].strip() == ";":
                return code
            definition = code[body.start(1) : end]
            unnamed = len(body[1].split("__attribute__")[0].split()) == 1
            return f"typedef {definition} {unnamed_type(chunk)};" if unnamed else f"{definition};"
    return ""


def _relocate(code: str, folder: Path, stub: StubFiles, layout: Layout) -> str:
    """A header that was found beside the source must be found from the stub."""

    def respell(name: re.Match[str]) -> str:
        spelling = (folder / name[1]).is_file() and _spelling(folder / name[1], stub, layout)
        return f'#include "{spelling}"' if spelling else name[0]

    return INCLUDED_NAME.sub(respell, code)


def _spelling(header: Path, stub: StubFiles, layout: Layout) -> str:
    return "" if layout.is_generated(header.resolve()) else os.path.relpath(header, stub.header.parent)
