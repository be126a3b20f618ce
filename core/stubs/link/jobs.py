"""How to compile each kind of file that a test links: real sources, their stubs, and stubs of headers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.objects import CompileJob
from core.stubs.render.header_records import PREINCLUDED
from core.stubs.sync.cache import SyncRecord

# Under another name, `main` is no longer exempt from these warnings.
_RENAMED_MAIN = ("-Wno-missing-declarations", "-Wno-return-type")
# An edited body need not be as tidy as the project's own code.
_LENIENT = ("-Wno-error", "-Wno-unused-parameter")
# Without these, a call to `read`, `getchar` or `printf` may become one to `__read_chk`, `getc` or `puts`.
PLAIN_CALLS = ("-U_FORTIFY_SOURCE", "-D__NO_INLINE__", "-fno-builtin")


def real_job(unit: Unit, *, keep_main: bool) -> CompileJob:
    has_main = not keep_main and re.search(r"\bmain\s*\(", files.read(unit.source))
    return CompileJob(unit, unit.source, _renamed_main(unit) if has_main else ())


def stub_flags(unit: Unit, selectors: Iterable[str]) -> tuple[str, ...]:
    """What a stub needs beside its source's command: the source's folder, and the choice of variants."""
    return "-iquote", str(unit.source.parent), *(f"-D{selector}" for selector in selectors)


def stub_job(unit: Unit, stub: Path, selectors: Iterable[str], hidden: Iterable[str]) -> CompileJob:
    flags = *stub_flags(unit, selectors), *_LENIENT
    has_main = re.search(r"\bmain\s*\(", files.read(stub))
    return CompileJob(unit, stub, flags + (_renamed_main(unit) if has_main else ()), tuple(sorted(hidden)))


def header_job(
    unit: Unit, stub: Path, record: SyncRecord, hidden: Iterable[str], weak: Iterable[str]
) -> CompileJob:
    job = stub_job(unit, stub, record.selectors, hidden)
    flags = *job.flags, f"-D{PREINCLUDED}"
    return replace(job, flags=flags, weak=tuple(sorted(weak)), headers=tuple(unit.not_forced(record.headers)))


def state_job(unit: Unit, header: Path, selectors: Iterable[str]) -> CompileJob:
    """A C++ stub's variables without its functions, whose names cannot be hidden."""
    job = stub_job(unit, header, selectors, ())
    return replace(job, flags=(*job.flags, "-w", "-DUTBOT_STUB_FILE", "-DUTBOT_ONLY_STATE", "-x", "c++"))


def _renamed_main(unit: Unit) -> tuple[str, ...]:
    only_for_c = ("-Wno-missing-prototypes",) if unit.source.suffix in (".c", ".h") else ()
    return f"-Dmain=utbot_main_{unit.identity[:8]}", *only_for_c, *_RENAMED_MAIN
