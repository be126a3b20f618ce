"""Syncs a stub with every unit of its source."""

from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

from core.c import files, frontend
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.c.toolchain import toolchain_of
from core.stubs.layout import Layout, StubFiles
from core.stubs.read.c_header import read_header
from core.stubs.read.c_source import read_c_source
from core.stubs.read.conditions import hidden_by_conditions
from core.stubs.read.cpp_source import read_cpp_source
from core.stubs.read.source import Source
from core.stubs.render import edit_checksums, header_records, preamble
from core.stubs.render.header import render_header
from core.stubs.render.header_records import is_stub_header, read_entries
from core.stubs.sync.cache import Record, load_records, store_records, watched_folders
from core.stubs.sync.configurations import Configuration, Entry, Roster, update_roster
from core.stubs.sync.cpp_trial import drop_uncompilable
from core.stubs.sync.merge import merge
from core.stubs.sync.outcome import Outcome
from core.stubs.sync.saved_edits import HELPERS, Shelf
from core.support.errors import UnderstudyError
from core.support.forking import forked

# A worker's own, for the one sync that it lives through.
_worker_hashes = InputHashes()


def update_all(groups: list[list[Unit]], layout: Layout, check: bool, jobs: int) -> Iterator[Outcome]:
    """Even one job is a process of its own, as a source can crash the parser. Zero jobs take that risk."""
    if not jobs:
        yield from (_update_stub(units, layout, check, InputHashes()) for units in groups)
        return
    with suppress(UnderstudyError, OSError):
        frontend.warm_up(groups[0][0])
    waiting, futures = dict(enumerate(groups)), {}
    with forked(jobs) as pool:
        with suppress(BrokenProcessPool):
            for number, units in waiting.items():
                futures[pool.submit(_update_stub, units, layout, check)] = number
        for future in as_completed(futures):
            if not isinstance(future.exception(), BrokenProcessPool):
                del waiting[futures[future]]
                yield future.result()
    # A crash ends the whole pool, so the rest go one at a time to show whose it was.
    for units in waiting.values():
        try:
            with forked(1) as pool:
                yield pool.submit(_update_stub, units, layout, check).result()
        except BrokenProcessPool:
            stub, error = layout.stub_of(units[0]), frontend.crash(units[0])
            yield Outcome(units[0].source, stub, "failed", error=str(error), hint=error.hint, crashed=True)


def _update_stub(
    units: list[Unit], layout: Layout, check: bool, hashes: InputHashes = _worker_hashes
) -> Outcome:
    stub = layout.stub_of(units[0])
    try:
        return _update(units, stub, layout, hashes, check)
    except (UnderstudyError, OSError) as error:
        return Outcome(units[0].source, stub, "failed", error=str(error), hint=getattr(error, "hint", ""))


def _read(unit: Unit) -> Source:
    if unit.is_header:
        return read_header(unit)
    return read_cpp_source(unit) if unit.is_cpp else read_c_source(unit)


def _update(units: list[Unit], stub: StubFiles, layout: Layout, hashes: InputHashes, check: bool) -> Outcome:
    # Taken before the parse, so that a change during it shows next time.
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

    shelf = Shelf(files.read(stub.saved))
    code = old_code or shelf.take_helpers() or preamble.new_stub(stub)
    header = old_header
    rosters = {}
    # A second pass lets each unit see the variants that the others added.
    for source in sources * min(len(sources), 2):
        identity = source.unit.identity
        before = read_entries(header, stub.header)
        own = set(records[identity].claims) if identity in records else set()
        others = [each for key, each in configurations.items() if key != identity]
        roster = rosters[identity] = update_roster(source, before, own, others)
        code = preamble.updated(code, stub, c89=source.unit.flags.is_c89 and not stub.is_cpp)
        code = merge(code, stub, before, roster, shelf)
        header = render_header(source, roster.entries, header, layout)
    if header != old_header and edit_checksums.canonical(header) == edit_checksums.canonical(old_header):
        header = old_header

    outcome = Outcome(units[0].source, stub, "unchanged", units, saved=shelf.saved, restored=shelf.restored)
    if (code, header) != (old_code, old_header):
        outcome.status = "updated" if old_code else "created"
    outcome.warnings = [
        f"{unit.flags.compiler} is not installed, so its predefined macros are clang's for that target"
        for unit in units
        if not toolchain_of(unit).installed
    ]
    if not check:
        fresh = [entry for roster in rosters.values() for entry, _ in roster.current]
        _write(outcome, (old_code, old_header), (code, header), shelf, fresh)
    written = InputHashes().of([str(stub.code), str(stub.header)])
    for source in sources:
        unit, roster = source.unit, rosters[source.unit.identity]
        source.unstubbed += [] if check else hidden_by_conditions(source, roster, stub.header)
        inputs = source.inputs + watched_folders(unit, source.inputs)
        records[unit.identity] = Record(
            database=unit.database,
            compiler=unit.flags.compiler,
            command=hashes.of_command(unit, unit.flags.compiler),
            inputs=inputs,
            inputs_digest=hashes.of(inputs),
            stub_digest=written,
            claims=[entry.claim for entry, _ in roster.current],
            active=sorted(source.active),
            selectors=roster.selectors,
            unstubbed=source.unstubbed,
            headers=list(map(str, source.headers)),
            parts=list(map(str, source.parts)),
        )
    if not check:
        store_records(layout, stub, records)
    outcome.records = {identity: records[identity] for identity in identities}
    return outcome


def retire_stub(source: Path, stub: StubFiles, check: bool) -> Outcome:
    """Remove the stub of a source that is gone, keeping whatever a person wrote."""
    shelf = Shelf(files.read(stub.saved))
    outcome = Outcome(source, stub, "removed", saved=shelf.saved)
    try:
        code, header = _read_own(stub)
        rest = merge(code, stub, read_entries(header, stub.header), Roster(), shelf)
        if not preamble.is_only_preamble(rest, stub):
            shelf.put(HELPERS, rest)
        if not check:
            _write(outcome, (code, header), ("", ""), shelf, [])
    except UnderstudyError as error:
        return Outcome(source, stub, "failed", error=str(error), hint=error.hint)
    return outcome


def _read_own(stub: StubFiles) -> tuple[str, str]:
    """The stub's code and header, unless a person's own file stands in the place of either."""
    code, header = files.read(stub.code), files.read(stub.header)
    if header and not is_stub_header(header):
        raise edit_checksums.foreign_file(stub.header)
    if code and not header and not preamble.has_preamble(code):
        raise edit_checksums.foreign_file(stub.code)
    return code, header


def _write(
    outcome: Outcome, old: tuple[str, str], new: tuple[str, str], shelf: Shelf, fresh: list[Entry]
) -> None:
    """`old` and `new` each hold the code and the header. `fresh` is what this sync generated."""
    stub, (_, old_header), (code, header) = outcome.stub, old, new
    if _read_own(stub) != old:
        raise UnderstudyError(f"{stub.code} changed during the sync", "It was left as it is. Sync again.")
    if shelf.saved and Shelf(files.read(stub.saved)).is_foreign:
        raise edit_checksums.foreign_file(stub.saved)
    # In this order, every edit is in some file at whichever point we are killed.
    if header != old_header and header_records.is_edited(old_header, header, fresh):
        outcome.copies[stub.header] = files.save_copy(stub.header)
    if shelf.saved:
        files.write(stub.saved, shelf.everything)
    files.write(stub.code, code)
    files.write(stub.header, header)
    if shelf.restored:
        files.write(stub.saved, shelf.text)
