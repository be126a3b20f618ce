"""Syncs a stub with every unit of its source."""

from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.c.toolchain import toolchain_of
from core.stubs.layout import Layout, StubFiles
from core.stubs.read.c_header import read_header
from core.stubs.read.c_source import read_c_source
from core.stubs.read.cpp_source import read_cpp_source
from core.stubs.read.source import ParsedSource
from core.stubs.render import edit_checksums, header_records, preamble
from core.stubs.render.entries import StubEntry
from core.stubs.render.header import render_header
from core.stubs.render.header_records import is_stub_header, read_entries
from core.stubs.sync.cache import SyncRecord, load_records, store_records, watched_folders
from core.stubs.sync.configurations import Configuration, SymbolTable, choose_symbols
from core.stubs.sync.cpp_trial import drop_uncompilable
from core.stubs.sync.foreign_files import foreign_file
from core.stubs.sync.hidden_symbols import hidden_by_conditions
from core.stubs.sync.merge import merge
from core.stubs.sync.outcome import Outcome
from core.stubs.sync.saved_edits import HELPERS, SavedEdits
from core.support.errors import UnderstudyError


def _read(unit: Unit) -> ParsedSource:
    if unit.is_header:
        return read_header(unit)
    return read_cpp_source(unit) if unit.is_cpp else read_c_source(unit)


def update_stub(
    units: list[Unit], stub: StubFiles, layout: Layout, hashes: InputHashes, check: bool
) -> Outcome:
    # Hashed before the parse, so that the next sync notices a change made during it.
    hashes.of([str(units[0].source)])
    old_code, old_header = _read_own(stub)
    sources = [_read(unit) for unit in units]
    for source in sources if stub.is_cpp else ():
        drop_uncompilable(source, layout)
    records = {
        identity: record
        for identity, record in load_records(layout, stub).items()
        if Path(record.database).exists()
    }
    identities = {unit.identity for unit in units}
    configurations = {
        identity: Configuration(set(record.claims), set(record.active))
        for identity, record in records.items()
        if record.has_same_inputs(hashes)
    }
    configurations |= {source.unit.identity: Configuration.of(source) for source in sources}

    saved_edits = SavedEdits(files.read(stub.saved))
    code = old_code or saved_edits.take_helpers() or preamble.new_stub(stub)
    header = old_header
    tables = {}
    # A second pass lets each unit see the variants that the others added.
    for source in sources * min(len(sources), 2):
        identity = source.unit.identity
        before = read_entries(header, stub.header)
        own = set(records[identity].claims) if identity in records else set()
        others = [each for key, each in configurations.items() if key != identity]
        table = tables[identity] = choose_symbols(source, before, own, others)
        code = preamble.updated(code, stub, c89=source.unit.flags.is_c89 and not stub.is_cpp)
        code = merge(code, stub, before, table, saved_edits)
        header = render_header(source, table.entries, header, layout)
    if header != old_header and edit_checksums.canonical(header) == edit_checksums.canonical(old_header):
        header = old_header

    outcome = Outcome(
        units[0].source, stub, "unchanged", units, saved=saved_edits.saved, restored=saved_edits.restored
    )
    if (code, header) != (old_code, old_header):
        outcome.status = "updated" if old_code else "created"
    outcome.warnings = [
        f"{unit.flags.compiler} is not installed, so its predefined macros are clang's for that target"
        for unit in units
        if not toolchain_of(unit).installed
    ]
    if not check:
        fresh = [entry for table in tables.values() for entry, _ in table.current]
        _write(outcome, (old_code, old_header), (code, header), saved_edits, fresh)
    written = InputHashes().of([str(stub.code), str(stub.header)])
    for source in sources:
        table = tables[source.unit.identity]
        source.unstubbed += [] if check else hidden_by_conditions(source, table, stub.header)
        records[source.unit.identity] = _record(source, table, written, hashes)
    if not check:
        store_records(layout, stub, records)
    outcome.records = {identity: records[identity] for identity in identities}
    return outcome


def _record(source: ParsedSource, table: SymbolTable, written: str, hashes: InputHashes) -> SyncRecord:
    unit = source.unit
    inputs = source.inputs + watched_folders(unit, source.inputs)
    return SyncRecord(
        database=unit.database,
        compiler=unit.flags.compiler,
        command=hashes.of_command(unit, unit.flags.compiler),
        inputs=inputs,
        inputs_digest=hashes.of(inputs),
        stub_digest=written,
        claims=[entry.claim for entry, _ in table.current],
        active=sorted(source.active),
        selectors=table.selectors,
        unstubbed=source.unstubbed,
        headers=list(map(str, source.headers)),
        parts=list(map(str, source.parts)),
    )


def retire_stub(source: Path, stub: StubFiles, check: bool) -> Outcome:
    """Remove the stub of a source that is gone, keeping whatever a person wrote."""
    saved_edits = SavedEdits(files.read(stub.saved))
    outcome = Outcome(source, stub, "removed", saved=saved_edits.saved)
    try:
        code, header = _read_own(stub)
        rest = merge(code, stub, read_entries(header, stub.header), SymbolTable(), saved_edits)
        if not preamble.is_only_preamble(rest, stub):
            saved_edits.put(HELPERS, rest)
        if not check:
            _write(outcome, (code, header), ("", ""), saved_edits, [])
    except UnderstudyError as error:
        return Outcome(source, stub, "failed", error=str(error), hint=error.hint)
    return outcome


def _read_own(stub: StubFiles) -> tuple[str, str]:
    """The stub's code and header, unless a person's own file stands in the place of either."""
    code, header = files.read(stub.code), files.read(stub.header)
    if header and not is_stub_header(header):
        raise foreign_file(stub.header)
    if code and not header and not preamble.has_preamble(code):
        raise foreign_file(stub.code)
    return code, header


def _write(
    outcome: Outcome,
    old: tuple[str, str],
    new: tuple[str, str],
    saved_edits: SavedEdits,
    fresh: list[StubEntry],
) -> None:
    """`old` and `new` each hold the code and the header. `fresh` is what this sync generated."""
    stub, (_, old_header), (code, header) = outcome.stub, old, new
    if _read_own(stub) != old:
        raise UnderstudyError(f"{stub.code} changed during the sync", "It was left as it is. Sync again.")
    if saved_edits.saved and SavedEdits(files.read(stub.saved)).is_foreign:
        raise foreign_file(stub.saved)
    # In this order, every edit is in some file even if the process is killed between two writes.
    if header != old_header and header_records.is_edited(old_header, header, fresh):
        outcome.copies[stub.header] = files.save_copy(stub.header)
    if saved_edits.saved:
        files.write(stub.saved, saved_edits.everything)
    files.write(stub.code, code)
    files.write(stub.header, header)
    if saved_edits.restored:
        files.write(stub.saved, saved_edits.text)
