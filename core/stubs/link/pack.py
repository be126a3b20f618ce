"""Arranges a test's objects so that the linker picks the definitions that a real link would."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.objects import PLAIN_CALLS, STRONG, WEAK, Job, Workshop, header_job, real_job, state_job, stub_job
from core.stubs.read.names import in_c_library
from core.stubs.render.definitions import owned_names
from core.stubs.render.recording import STATE_PREFIX
from core.stubs.sync.outcome import Outcome, replace_c_library
from core.support.errors import UnderstudyError
from integrations.cmake.graph import Cast
from integrations.cmake.headers import outside_libraries


def pack(cast: Cast, outcomes: list[Outcome], workshop: Workshop, folder: Path, *, use_stubs: bool) -> None:
    """Writes always.o, which the test links whole, and libstubs.a, from which it takes what it needs."""
    _Packer(cast, outcomes, workshop, use_stubs).pack(folder)


class _Packer:
    def __init__(self, cast: Cast, outcomes: list[Outcome], workshop: Workshop, use_stubs: bool) -> None:
        self.cast, self.workshop, self.use_stubs = cast, workshop, use_stubs
        self.synced = {outcome.source: outcome for outcome in outcomes}
        self.forced, self.real = self._compile_real()
        self.real_symbols = self._symbols(self.forced + self.real, STRONG)
        self.weak_defaults = self._symbols(self.forced + self.real, WEAK)

    def pack(self, folder: Path) -> None:
        cast, workshop = self.cast, self.workshop
        stubs = self._source_stubs()
        certain = [stub for stub, unit in zip(stubs, cast.stubbed, strict=True) if unit in cast.always_linked]
        stubs += self._header_stubs(self._symbols(stubs, STRONG + WEAK), folder)
        # A linker does not search an archive for a symbol that it has a weak default for.
        overriding = [
            s for s, names in workshop.symbols(certain, STRONG).items() if names & self.weak_defaults
        ]
        forced = self.forced + overriding
        # It takes the first member that defines a symbol, so stubs with weak defaults go last.
        weak = workshop.symbols(stubs, WEAK)
        stubs.sort(key=lambda stub: any(not name.startswith(("utbot_", "_Z", "DW.")) for name in weak[stub]))
        members, taken = dict.fromkeys(self.real + stubs), set(forced)
        files.write(folder / "always.o", files.read(workshop.merge(forced, cast.probe)))
        workshop.archive([member for member in members if member not in taken], folder / "libstubs.a")

    def _compile_real(self) -> tuple[list[Path], list[Path]]:
        """The objects that are linked in any case, and those that are linked if they are needed."""
        cast, workshop = self.cast, self.workshop
        flags = PLAIN_CALLS if self.use_stubs and replace_c_library(self.synced.values()) else ()
        forced, real = workshop.compile([real_job(cast.probe, keep_main=True)]), list[Path]()
        for target, units in cast.real.items():
            jobs = [real_job(unit, keep_main=target.named_as == "KEEP") for unit in units]
            objects = workshop.compile([replace(job, flags=(*job.flags, *flags)) for job in jobs])
            if target in cast.forced:
                forced += objects
            elif target.is_whole and len(objects) > 1:
                real.append(workshop.merge(objects, cast.probe))
            else:
                real += objects
        return forced, real

    def _source_stubs(self) -> list[Path]:
        stubs = self.workshop.compile([self._source_job(unit) for unit in self.cast.stubbed])
        defined = self.workshop.symbols(stubs, STRONG)
        for index, unit in enumerate(self.cast.stubbed):
            own = {name for name in defined[stubs[index]] if not name.startswith(("utbot_", "__odr_asan"))}
            if unit.is_cpp and own & self.real_symbols:
                _refuse_overlap(unit, own, self.real_symbols)
                stubs[index] = self.workshop.compile([self._source_job(unit, only_state=True)])[0]
        return stubs

    def _source_job(self, unit: Unit, *, only_state: bool = False) -> Job:
        stub, record = self.synced[unit.source].stub, self.synced[unit.source].records[unit.identity]
        if unit.is_cpp and (only_state or not self.use_stubs):
            return state_job(unit, stub.header, record.selectors)
        hidden = () if unit.is_cpp else self._yielding(record.names, self.real_symbols)
        return stub_job(unit, stub.code, record.selectors, hidden)

    def _header_stubs(self, stubbed: set[str], folder: Path) -> list[Path]:
        """Real code wins, then a source's stub, then a named header's, then that of an umbrella's part."""
        named = [self.synced[unit.source] for unit in self.cast.headers]
        parts = [outcome for outcome in self.synced.values() if outcome.is_part]
        outside = outside_libraries(folder, self.cast.probe) if parts else []
        linkable = self.weak_defaults | self.workshop.library_symbols(outside)
        objects: list[Path] = []
        for outcome in named + parts:
            unit = outcome.units[0]
            record = outcome.records[unit.identity]
            in_libc = set(filter(in_c_library, record.names))
            hidden = self._yielding(record.names, self.real_symbols)
            for name in record.names:
                hidden |= stubbed.intersection([*owned_names(name), f"{STATE_PREFIX}{name}"])
            # Nobody asked for a part by name, so it replaces nothing that the test can link.
            if unit.is_part:
                if left_real := ", ".join(sorted(in_libc - hidden)):
                    self.workshop.warnings.append(
                        f"warning: {unit.source}: the C library's {left_real} will be called. "
                        "For stubs, name this header in HEADERS."
                    )
                hidden |= in_libc | linkable.intersection(record.names)
            # The test may define some of them itself. A sanitizer's own weak `read` would beat a weak stub.
            weak = set(record.names) - in_libc - hidden - self.weak_defaults
            objects += self.workshop.compile([header_job(unit, outcome.stub.code, record, hidden, weak)])
            stubbed = stubbed | self._symbols(objects[-1:], STRONG + WEAK)
        return objects

    def _yielding(self, names: Iterable[str], real: set[str]) -> set[str]:
        return {name for name in names if name in real or not self.use_stubs} - {"main"}

    def _symbols(self, objects: list[Path], kinds: str) -> set[str]:
        return set[str]().union(*self.workshop.symbols(objects, kinds).values())


def _refuse_overlap(unit: Unit, own: set[str], real: set[str]) -> None:
    """A C++ stub gives way to real code as a whole. Otherwise link order would pick the winner."""
    if not own <= real:
        raise UnderstudyError(
            f"{unit.source} and the real code of this test both define {min(own & real)}",
            "Name that source in UNDER_TEST, or move the shared definition to a source of its own.",
        )
