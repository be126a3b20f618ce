"""Arranges a test's objects so that the linker picks the definitions that a real link would."""

from pathlib import Path

from core.errors import UnderstudyError
from core.stubs import files
from core.stubs.commands import Unit
from core.stubs.objects import STRONG, WEAK, Job, Workshop, real_job, state_job, stub_job
from core.stubs.outcome import Outcome
from core.stubs.recording import STATE_PREFIX
from core.stubs.render import owned_names
from integrations.stubs.cmake_plan import Cast


def pack(cast: Cast, outcomes: list[Outcome], workshop: Workshop, folder: Path, *, use_stubs: bool) -> None:
    """Writes always.o, which the test links whole, and libstubs.a, from which it takes what it needs."""
    forced, real = workshop.compile([real_job(cast.probe, keep_main=True)]), []
    for target, units in cast.real.items():
        objects = workshop.compile([real_job(unit, keep_main=target.named_as == "KEEP") for unit in units])
        if target in cast.forced:
            forced += objects
        else:
            real += [workshop.merge(objects, cast.probe)] if target.is_whole and len(objects) > 1 else objects
    synced = {outcome.source: outcome for outcome in outcomes}
    real_symbols = _names(workshop.symbols(forced + real, STRONG))

    def job(unit: Unit, stub_symbols: set[str]) -> Job:
        """Real code wins over a source's stub, and that over a header's."""
        outcome = synced[unit.source]
        record = outcome.records[unit.identity]
        if unit.is_cpp and not use_stubs:
            return state_job(unit, outcome.stub.header, record.selectors)
        if unit.is_cpp:
            return stub_job(unit, outcome.stub.code, record.selectors, ())
        hidden = {name for name in record.names if name in real_symbols or not use_stubs}
        for name in record.names:
            hidden |= stub_symbols.intersection([*owned_names(name), f"{STATE_PREFIX}{name}"])
        return stub_job(unit, outcome.stub.code, record.selectors, hidden - {"main"})

    stubs = workshop.compile([job(unit, set()) for unit in cast.stubbed])
    defined = workshop.symbols(stubs, STRONG)
    for index, unit in enumerate(cast.stubbed):
        own = {name for name in defined[stubs[index]] if not name.startswith(("utbot_", "__odr_asan"))}
        if unit.is_cpp and own & real_symbols:
            _refuse_overlap(unit, own, real_symbols)
            outcome = synced[unit.source]
            selectors = outcome.records[unit.identity].selectors
            stubs[index] = workshop.compile([state_job(unit, outcome.stub.header, selectors)])[0]
    certain = [stub for stub, unit in zip(stubs, cast.stubbed, strict=True) if unit in cast.always_linked]
    for header in cast.headers:
        stubs += workshop.compile([job(header, _names(workshop.symbols(stubs, STRONG + WEAK)))])

    # A linker does not search an archive for a symbol that it has a weak default for.
    defaults = _names(workshop.symbols(forced + real, WEAK))
    forced += [stub for stub, names in workshop.symbols(certain, STRONG).items() if names & defaults]
    # It takes the first member that defines a symbol, so stubs with weak defaults go last.
    weak = workshop.symbols(stubs, WEAK)
    stubs.sort(key=lambda stub: any(not name.startswith(("utbot_", "_Z", "DW.")) for name in weak[stub]))
    members, taken = dict.fromkeys(real + stubs), set(forced)
    files.write(folder / "always.o", files.read(workshop.merge(forced, cast.probe)))
    workshop.archive([member for member in members if member not in taken], folder / "libstubs.a")


def _refuse_overlap(unit: Unit, own: set[str], real: set[str]) -> None:
    """A C++ stub gives way to real code as a whole. Otherwise link order would pick the winner."""
    if not own <= real:
        raise UnderstudyError(
            f"{unit.source} and the real code of this test both define {min(own & real)}",
            "Name that source in UNDER_TEST, or move the shared definition to a source of its own.",
        )


def _names(symbols: dict[Path, set[str]]) -> set[str]:
    return set().union(*symbols.values())
