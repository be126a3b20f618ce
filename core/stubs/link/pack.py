"""Compiles a test's real code and stubs, and packs the objects so that the linker follows the link plan."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.libc import in_c_library
from core.c.link_plan import LinkPlan, Precedence, Provider
from core.c.objects import STRONG, WEAK, CompileJob, ObjectStore
from core.stubs.link.inputs import LinkInputs
from core.stubs.link.jobs import PLAIN_CALLS, header_job, real_job, state_job, stub_job
from core.stubs.sync.outcome import Outcome, replace_c_library
from core.stubs.variables import STATE_PREFIX, owned_names
from core.support.errors import UnderstudyError


def pack(
    inputs: LinkInputs,
    outcomes: list[Outcome],
    store: ObjectStore,
    folder: Path,
    find_outside_libraries: Callable[[], list[Path]],
) -> None:
    """Writes always.o, which the test links whole, and libstubs.a, from which it takes what it needs."""
    packer = _Packer(inputs, outcomes, store)
    always, on_demand = packer.compile_real()
    source_stubs = packer.compile_source_stubs()
    always += packer.overriding_weak_defaults(source_stubs)
    stubs = source_stubs + packer.compile_header_stubs(find_outside_libraries)
    # The linker takes the first member that defines a symbol, so stubs with weak definitions go last.
    weak = store.symbols(stubs, WEAK)
    stubs.sort(key=lambda stub: any(not name.startswith(("utbot_", "_Z", "DW.")) for name in weak[stub]))
    members, taken = dict.fromkeys(on_demand + stubs), set(always)
    files.write(folder / "always.o", files.read(store.merge(always, inputs.probe)))
    store.archive([member for member in members if member not in taken], folder / "libstubs.a")


class _Packer:
    """Compiles in order of precedence, adding each object to the plan, so that later ones can give way."""

    def __init__(self, inputs: LinkInputs, outcomes: list[Outcome], store: ObjectStore) -> None:
        self.inputs, self.store = inputs, store
        self.synced = {outcome.source: outcome for outcome in outcomes}
        self.plan = LinkPlan[Provider](inputs.scope, in_c_library)

    def compile_real(self) -> tuple[list[Path], list[Path]]:
        """The objects that are linked in any case, and those that are linked if they are needed."""
        inputs, store = self.inputs, self.store
        flags = PLAIN_CALLS if inputs.scope.use_stubs and replace_c_library(self.synced.values()) else ()
        always, on_demand = store.compile([real_job(inputs.probe, keep_main=True)]), list[Path]()
        for library in inputs.real:
            jobs = [real_job(unit, keep_main=library.keeps_main) for unit in library.units]
            objects = store.compile([replace(job, flags=(*job.flags, *flags)) for job in jobs])
            if library.is_always_linked:
                always += objects
            elif library.is_whole and len(objects) > 1:
                on_demand.append(store.merge(objects, inputs.probe))
            else:
                on_demand += objects
        self._add_to_plan(Precedence.REAL, always + on_demand, STRONG)
        self._add_to_plan(Precedence.WEAK_DEFAULT, always + on_demand, WEAK)
        return always, on_demand

    def compile_source_stubs(self) -> list[Path]:
        stubs = self.store.compile([self._source_job(unit) for unit in self.inputs.stubbed])
        defined = self.store.symbols(stubs, STRONG)
        for index, unit in enumerate(self.inputs.stubbed):
            if unit.is_cpp and self._gives_way_whole(unit, defined[stubs[index]]):
                stubs[index] = self.store.compile([self._source_job(unit, only_state=True)])[0]
        self._add_to_plan(Precedence.SOURCE_STUB, stubs, STRONG + WEAK)
        return stubs

    def overriding_weak_defaults(self, source_stubs: list[Path]) -> list[Path]:
        """These must be linked in any case, as a linker seeks no archive member to replace a weak default."""
        pairs = zip(source_stubs, self.inputs.stubbed, strict=True)
        certain = [stub for stub, unit in pairs if unit in self.inputs.always_linked]
        defined = self.store.symbols(certain, STRONG)
        return [stub for stub, names in defined.items() if any(map(self.plan.has_weak_default, names))]

    def compile_header_stubs(self, find_outside_libraries: Callable[[], list[Path]]) -> list[Path]:
        named = [self.synced[unit.source] for unit in self.inputs.headers]
        parts = [outcome for outcome in self.synced.values() if outcome.is_part]
        if parts:
            outside = self.store.library_symbols(find_outside_libraries())
            self.plan.add(Provider(Precedence.LIBRARY, frozenset(outside)))
        return [self._compile_header_stub(outcome) for outcome in named + parts]

    def _source_job(self, unit: Unit, *, only_state: bool = False) -> CompileJob:
        stub, record = self.synced[unit.source].stub, self.synced[unit.source].records[unit.identity]
        if unit.is_cpp and (only_state or not self.inputs.scope.use_stubs):
            return state_job(unit, stub.header, record.selectors)
        names = [] if unit.is_cpp else record.names
        hidden = {name for name in names if self.plan.must_hide(name, Precedence.SOURCE_STUB)}
        return stub_job(unit, stub.code, record.selectors, hidden)

    def _gives_way_whole(self, unit: Unit, defined: set[str]) -> bool:
        """A C++ stub cannot hide single symbols, so real code must define all of them or none."""
        own = {name for name in defined if not name.startswith(("utbot_", "__odr_asan"))}
        real = {name for name in own if self.plan.winner(name) is Precedence.REAL}
        if real and real != own:
            raise UnderstudyError(
                f"{unit.source} and the real code of this test both define {min(real)}",
                "Name that source in UNDER_TEST, or move the shared definition to a source of its own.",
            )
        return bool(real)

    def _compile_header_stub(self, outcome: Outcome) -> Path:
        plan, unit = self.plan, outcome.units[0]
        record = outcome.records[unit.identity]
        precedence = Precedence.PART_STUB if unit.is_part else Precedence.HEADER_STUB
        if unit.is_part:
            self._warn_of_c_library(unit, record.names)
        hidden = {name for name in record.names if plan.must_hide(name, precedence)}
        # Two stubs of one function share the first one's variables.
        for name in record.names:
            hidden.update(filter(plan.has_stub, [*owned_names(name), f"{STATE_PREFIX}{name}"]))
        # Weak, because the test may define some of them itself.
        weak = {name for name in record.names if name not in hidden and plan.may_be_weak(name)}
        objects = self.store.compile([header_job(unit, outcome.stub.code, record, hidden, weak)])
        self._add_to_plan(precedence, objects, STRONG + WEAK)
        return objects[0]

    def _warn_of_c_library(self, part: Unit, names: list[str]) -> None:
        """Names the functions of the C library that would be stubs if the test had named this header."""
        left_real = {
            n for n in names if in_c_library(n) and not self.plan.must_hide(n, Precedence.HEADER_STUB)
        }
        if left_real:
            self.store.warnings.append(
                f"warning: {part.source}: the C library's {', '.join(sorted(left_real))} will be called. "
                "For stubs, name this header in HEADERS."
            )

    def _add_to_plan(self, precedence: Precedence, objects: list[Path], kinds: str) -> None:
        symbols = frozenset[str]().union(*self.store.symbols(objects, kinds).values())
        self.plan.add(Provider(precedence, symbols))
