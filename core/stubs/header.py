"""The stub's header: the source's includes, conditions and own types, and a record of each symbol."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import cast

from core.errors import UnderstudyError
from core.stubs.describe import unnamed_type
from core.stubs.files import digest
from core.stubs.layout import Layout, StubFiles
from core.stubs.outline import BRANCHES, OPENERS, Chunk, identifiers
from core.stubs.roster import Entry, Variant
from core.stubs.source import INCLUDED_NAME, Source

FORMAT = 2
_RECORD = re.compile(
    r"^/\* stub (\S+) (\d+) (\w+) (\w+) ([\w,]+)( guarded)?(?: (default|other))? \*/\n((?:.+\n)*)", re.M
)
_TEMPLATE = """\
/* Understudy stub header, format {format}. Each sync rewrites it: edit the {suffix} file instead.
 * Source: {source}
 */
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


def normalised(text: str) -> str:
    """A header as it was written, before git or an editor changed its line ends."""
    return "".join(f"{line.rstrip()}\n" for line in re.split(r"\r\n?|\n", text.lstrip("\ufeff").strip()))


def read_entries(text: str, path: Path) -> list[Entry]:
    version = re.search(r"Understudy stub header, format (\d+)", text)
    if version and int(version[1]) > FORMAT:
        raise UnderstudyError(f"{path}: a newer Understudy wrote this stub", "Upgrade Understudy.")
    entries = {}
    for name, number, origin, signature, pristine, guarded, variant, lines in _RECORD.findall(text):
        declarations = [line for line in lines.splitlines() if not line.startswith("#define UTBOT_HAS_")]
        entries[name, number] = Entry(
            name,
            int(number),
            origin,
            signature,
            tuple(pristine.split(",")),
            tuple(declarations[1:-1] if variant else declarations),
            bool(guarded),
            cast(Variant, variant),
        )
    return list(entries.values())


def recorded_source(text: str) -> str:
    match = re.search(r"^ \* Source: (.+?)\r?$", text, re.M)
    return match[1] if match else ""


def render_header(source: Source, entries: list[Entry], previous: str, layout: Layout) -> str:
    stub = layout.files_of(source.unit.source)
    records = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.key):
        records[source.origins[entry.origin]].append(_record(entry))
    if source.unit.is_header:
        copied = {}
        lines = [f'#include "{_spelling(source.unit.source, stub, layout) or source.unit.source.name}"']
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
    body = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    name = stub.header.relative_to(layout.stubs).as_posix()
    guard = f"UTBOT_{re.sub('[^A-Z0-9]+', '_', stub.header.name.upper())}_{digest(name)[:6].upper()}"
    label = layout.label(source.unit.source).replace("*", "?").replace("\n", "?")
    for_cpp = "#include <stdbool.h>\n" if "_Bool" in body else ""
    support = os.path.relpath(layout.stubs / f"utbot{stub.header.suffix}", stub.header.parent)
    body = f"\n{body}\n" if stub.is_cpp else _C_BODY.format(for_cpp=for_cpp, body=body)
    return _TEMPLATE.format(
        support=support, suffix=stub.code.suffix, format=FORMAT, source=label, guard=guard, body=body
    )


def _record(entry: Entry) -> str:
    words = [entry.name, str(entry.number), entry.origin, entry.signature, ",".join(entry.pristine)]
    words += filter(None, ["guarded" if entry.guarded else "", entry.variant])
    lines = [*([f"#define {entry.guard}"] if entry.guarded else []), *entry.declarations]
    if entry.variant:
        lines = [f"#{'ifndef' if entry.variant == 'default' else 'ifdef'} {entry.selector}", *lines, "#endif"]
    return "\n".join(["", f"/* stub {' '.join(words)} */", *lines, ""])


def _copied_text(
    source: Source, records: dict[Chunk, list[str]], previous: str, stub: StubFiles, layout: Layout
) -> dict[Chunk, str]:
    texts = {}
    for chunk in source.chunks:
        if chunk.directive == "include" and not chunk.nested:
            texts[chunk] = _relocate(chunk.code, source.folders[chunk], stub, layout)
        elif not chunk.directive and not chunk.is_function:
            texts[chunk] = _relocate(_type_definition(chunk), source.folders[chunk], stub, layout)
    needed = {text for chunk, text in texts.items() if chunk in source.needed}
    # What is there already stays: another configuration, or an edited body, may need it.
    copied = {c: text for c, text in texts.items() if text and (text in needed or f"\n{text}\n" in previous)}
    return copied | _macros(source, copied, records)


def _macros(source: Source, copied: dict[Chunk, str], records: dict[Chunk, list[str]]) -> dict[Chunk, str]:
    """Macros that may steer an include, and those that the copied text names. The rest stay private."""
    kept = {}
    names: set[str] = set()
    has_types = any(not chunk.directive for chunk in copied)
    macros = [chunk for chunk in source.chunks if chunk.directive in ("define", "undef")]
    while True:
        known, steers = len(names), False
        for chunk in reversed(source.chunks):
            steers = steers or bool(chunk in copied and re.search(r"#\s*include", copied[chunk]))
            is_macro = chunk.directive in ("define", "undef") and chunk.name not in source.switches
            if is_macro and (chunk.name in names or (steers and not chunk.nested)):
                kept[chunk] = chunk.code
                if chunk.name == "_GNU_SOURCE" and chunk.directive == "define":
                    kept[chunk] = f"#ifndef _GNU_SOURCE\n{chunk.code}\n#endif"  # g++ predefines it.
            elif has_types and re.match(r"#\s*pragma\s+pack\b", chunk.text):
                kept[chunk] = chunk.code
            elif chunk not in copied and chunk not in records:
                continue
            names |= identifiers(" ".join([kept.get(chunk) or copied.get(chunk, ""), *chunk.conditions]))
            if chunk in records:
                names |= identifiers(" ".join(re.findall(r"\[.*?\]", chunk.head)))
                names |= {c.name for c in macros if c.directive == "undef" and c.name == chunk.name}
        if len(names) == known:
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
