"""Compiles a C++ stub before it is written, and leaves out what the compiler rejects."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.checksums import stored_fingerprint
from core.c.toolchain import syntax_errors, toolchain_of
from core.stubs.layout import Layout, StubFiles
from core.stubs.read.outline import outline, signatures
from core.stubs.read.source import ParsedSource
from core.stubs.read.symbols import CppSymbol
from core.stubs.render import preamble
from core.stubs.render.header import render_header
from core.stubs.render.header_records import read_entries, record_spans
from core.stubs.sync.configurations import choose_symbols
from core.stubs.sync.merge import merge
from core.stubs.sync.saved_edits import SavedEdits
from core.stubs.sync.shared_headers import sync_shared_headers


def drop_uncompilable(source: ParsedSource, layout: Layout) -> None:
    if not source.symbols or not toolchain_of(source.unit).installed:
        return
    rejected: dict[str, str] = {}
    with tempfile.TemporaryDirectory(prefix="understudy-") as scratch:
        trial = replace(layout, stubs=Path(scratch).resolve())
        sync_shared_headers(trial, check=False)
        # One error can hide another.
        while found := _rejections(source, trial, set(rejected)):
            if "" in found:
                source.unstubbed.append(f"{source.unit.source}: its stub does not compile: {found['']}")
                break
            rejected |= found
    fixed_by_hand = _fixed_by_hand(source, layout) if rejected else set()
    for symbol, origin in list(source.symbols):
        if symbol.name in rejected and stored_fingerprint(symbol.signature) not in fixed_by_hand:
            assert isinstance(symbol, CppSymbol)
            source.refuse(*symbol.place, f"it would not compile: {rejected[symbol.name]}")
            source.symbols.remove((symbol, origin))


def _fixed_by_hand(source: ParsedSource, layout: Layout) -> set[str]:
    """The signatures in the present stub that a person edited, or made to compile by adding to the file."""
    stub = layout.files_of(source.unit.source)
    chunks = outline(files.encode(files.read(stub.code))).chunks
    if chunks and _errors(source, stub):
        entries = read_entries(files.read(stub.header), stub.header)
        pristine = {text for entry in entries for text in entry.pristine}
        chunks = [chunk for chunk in chunks if not chunk.is_among(pristine)]
    return {signature for chunk in chunks for signature in signatures(chunk)}


def _errors(source: ParsedSource, stub: StubFiles) -> str:
    return syntax_errors(source.unit, ["-iquote", str(source.unit.source.parent), str(stub.code)])


def _rejections(source: ParsedSource, layout: Layout, left_out: set[str]) -> dict[str, str]:
    """The compiler's error for each symbol. One that belongs to no symbol has the empty name."""
    source = replace(source, symbols=[pair for pair in source.symbols if pair[0].name not in left_out])
    stub, table = layout.files_of(source.unit.source), choose_symbols(source, [], set(), [])
    code = merge(preamble.new_stub(stub), stub, [], table, SavedEdits(""))
    header = render_header(source, table.entries, "", layout)
    files.write(stub.code, code)
    files.write(stub.header, header)
    output = _errors(source, stub)
    if not output:
        return {}
    owners = {
        (stub.header.name, n): name for name, span in record_spans(header) for n in _lines(header, *span)
    }
    for entry, definitions in table.current:
        for text in definitions.values():
            start = code.find(f"\n{text}\n") + 1
            owners |= {(stub.code.name, n): entry.name for n in _lines(code, start, start + len(text))}
    return _blamed(output, owners)


def _lines(text: str, start: int, end: int) -> range:
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2)


def _blamed(output: str, owners: dict[tuple[str, int], str]) -> dict[str, str]:
    """An error inside a template or a macro names the stub's line in a message before or after it."""
    blamed: dict[str, str] = {}
    error, required_from = "", list[str | None]()
    for file, line, message in re.findall(r"(?m)^(?:.*/)?([^/\n]+?):(\d+):\d+: +(.*)", output):
        owner = owners.get((file, int(line)))
        if found := re.match(r"(?:fatal )?error: (.*)", message):
            error, suspects, required_from = found[1], [*required_from, owner], []
        elif message.startswith("required from"):
            required_from.append(owner)
            continue
        else:
            suspects = [owner] if re.search(r"requested here|needed here|in expansion of", message) else []
        blamed |= {name: error for name in suspects if name and name not in blamed}
    first = re.search(r"error: (.*)", output)
    return blamed or {"": first[1] if first else output}
