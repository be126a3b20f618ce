"""Syncs a stub with every unit of its source."""

import re
from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

from core.errors import UnderstudyError
from core.stubs import files, frontend
from core.stubs.c_source import read_c_source
from core.stubs.cache import Contents, Record, load_records, store_records, watched_folders
from core.stubs.commands import Unit
from core.stubs.cpp_source import read_cpp_source
from core.stubs.header import normalised, read_entries, render_header
from core.stubs.layout import Layout, StubFiles
from core.stubs.merge import as_c89, merge, new_stub
from core.stubs.outcome import Outcome
from core.stubs.roster import Roster, claims_of, update_roster
from core.stubs.shelf import HELPERS, Shelf
from core.stubs.toolchain import toolchain_of
from core.stubs.workers import forked

# A worker's own, for the one sync that it lives through.
_worker_contents = Contents()


def update_all(groups: list[list[Unit]], layout: Layout, check: bool, jobs: int) -> Iterator[Outcome]:
    """Even one job is a process of its own, as a source can crash the parser. Zero jobs take that risk."""
    if not jobs:
        yield from (_update_stub(units, layout, check, Contents()) for units in groups)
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
            source, error = units[0].source, frontend.crash(units[0])
            yield Outcome(
                source, layout.files_of(source), "failed", error=str(error), hint=error.hint, crashed=True
            )


def _update_stub(
    units: list[Unit], layout: Layout, check: bool, contents: Contents = _worker_contents
) -> Outcome:
    stub = layout.files_of(units[0].source)
    try:
        return _update(units, stub, layout, contents, check)
    except (UnderstudyError, OSError) as error:
        return Outcome(units[0].source, stub, "failed", error=str(error), hint=getattr(error, "hint", ""))


def _update(units: list[Unit], stub: StubFiles, layout: Layout, contents: Contents, check: bool) -> Outcome:
    # Taken before the parse, so that a change during it shows next time.
    contents.of([str(units[0].source)])
    sources = [(read_cpp_source if unit.is_cpp else read_c_source)(unit) for unit in units]
    records = {
        identity: record
        for identity, record in load_records(layout, stub).items()
        if Path(record.database).exists()
    }
    identities = {unit.identity for unit in units}
    claims = {key: set(record.claims) for key, record in records.items() if record.has_same_inputs(contents)}
    claims |= {source.unit.identity: claims_of(source) for source in sources}

    old_code, old_header = files.read(stub.code), files.read(stub.header)
    shelf = Shelf(files.read(stub.saved))
    code = old_code or shelf.take_helpers() or new_stub(stub)
    header = normal_header = normalised(old_header)
    rosters = {}
    # A second pass lets each unit see the variants that the others added.
    for source in sources * min(len(sources), 2):
        identity = source.unit.identity
        before = read_entries(header, stub.header)
        own = set(records[identity].claims) if identity in records else set()
        others = {claim for key, held in claims.items() if key != identity for claim in held}
        roster = rosters[identity] = update_roster(source, before, own, others)
        code = merge(
            as_c89(code) if source.unit.flags.is_c89 and not stub.is_cpp else code,
            stub,
            before,
            roster,
            shelf,
        )
        header = normalised(render_header(source, roster.entries, header, layout))
    header = old_header if header == normal_header else header

    outcome = Outcome(units[0].source, stub, "unchanged", saved=shelf.saved, restored=shelf.restored)
    if (code, header) != (old_code, old_header):
        outcome.status = "updated" if old_code else "created"
    outcome.warnings = [
        f"{unit.flags.compiler} is not installed, so its predefined macros are clang's for that target"
        for unit in units
        if not toolchain_of(unit).installed
    ]
    if check:
        return outcome
    _write(stub, old_code, code, header, shelf)
    written = Contents().of([str(stub.code), str(stub.header)])
    for source in sources:
        unit, roster = source.unit, rosters[source.unit.identity]
        inputs = source.inputs + watched_folders(unit, source.inputs)
        records[unit.identity] = Record(
            database=unit.database,
            compiler=unit.flags.compiler,
            command=contents.of_command(unit, unit.flags.compiler),
            inputs=inputs,
            inputs_digest=contents.of(inputs),
            stub_digest=written,
            claims=[entry.claim for entry, _ in roster.current],
            selectors=roster.selectors,
            unstubbed=source.unstubbed,
        )
    store_records(layout, stub, records)
    outcome.records = {identity: records[identity] for identity in identities}
    return outcome


def retire_stub(source: Path, stub: StubFiles, check: bool) -> Outcome:
    """Remove the stub of a source that is gone, keeping whatever a person wrote."""
    old_code, shelf = files.read(stub.code), Shelf(files.read(stub.saved))
    try:
        before = read_entries(normalised(files.read(stub.header)), stub.header)
        rest = merge(old_code, stub, before, Roster(), shelf)
    except UnderstudyError as error:
        return Outcome(source, stub, "failed", error=str(error), hint=error.hint)
    if _without_stamp(rest) != _without_stamp(new_stub(stub)):
        shelf.put(HELPERS, rest)
    if not check:
        _write(stub, old_code, "", "", shelf)
    return Outcome(source, stub, "removed", saved=shelf.saved)


def _without_stamp(text: str) -> list[str]:
    return re.sub(r"\d+", "", as_c89(text), count=1).split()


def _write(stub: StubFiles, old_code: str, code: str, header: str, shelf: Shelf) -> None:
    if files.read(stub.code) != old_code:
        raise UnderstudyError(f"{stub.code} changed during the sync", "It was left as it is. Sync again.")
    # In this order, every edit is in some file at whichever point we are killed.
    files.write(stub.saved, shelf.everything)
    files.write(stub.code, code)
    files.write(stub.header, header)
    files.write(stub.saved, shelf.text)
