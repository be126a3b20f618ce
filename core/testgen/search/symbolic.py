"""Symbolic execution with angr. It proposes inputs; what they do is learnt by running them."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import angr
from angr import claripy

from core.testgen.emit.cpp_view import caller_of
from core.testgen.execute.builds import Program
from core.testgen.model.cases import Block, Case, Key, can_share, usual_count
from core.testgen.model.literals import float_bits
from core.testgen.model.shapes import Array, Pointer, Scalar, Signature, Slot
from core.testgen.model.subject import FunctionUnderTest

_INPUTS, _SPACING, _FINISH = 0x5000_0000, 1 << 20, 0x4FFF_0000
# The search ends after this many steps with no new edge. Unlike a time limit, that is repeatable.
_MOST_IDLE_STEPS = 2000
_MOST_SLOTS, _DEEPEST_KEY, _MOST_SHARED = 64, 7, 3


@dataclass(frozen=True)
class _Unknown:
    key: Key
    slot: Slot
    variable: Any
    # For a pointer: each address that it may hold, with the case entry that stands for it.
    choices: dict[int, int | Key | None]
    pointee: Block | None = None


def explore(program: Program, tested: FunctionUnderTest) -> Iterator[Case]:
    """Yields a case for each branch direction that it is the first to take."""
    return _Explorer(program, tested).cases()


class _Explorer:
    """Memory behind a pointer is made when the code first follows that pointer."""

    def __init__(self, program: Program, tested: FunctionUnderTest) -> None:
        self.project = angr.Project(str(program.path), auto_load_libs=False, use_sim_procedures=False)
        base = self.project.loader.main_object.mapped_base
        self.symbols = {name: base + offset for name, offset in program.offsets.items()}
        self.tested = tested
        self.addresses: dict[Key, int] = {}
        self.lacked_memory = False

    def cases(self) -> Iterator[Case]:
        order, taken, idle = itertools.count(), Counter[tuple[int, int]](), 0
        queue = [(0, 0, self._entry())]
        while queue and idle < _MOST_IDLE_STEPS:
            state, idle = heapq.heappop(queue)[2], idle + 1
            try:
                successors = sorted(state.step().flat_successors, key=lambda successor: successor.addr)
            except (angr.errors.AngrError, angr.errors.SimError, claripy.errors.ClaripyError) as error:
                self._give_up_path(error)
                continue
            for successor in successors:
                edge = state.addr, successor.addr
                if not taken[edge]:
                    idle = 0
                    successor.globals["is_new"] = True
                # Only forks count against a path, and the least taken goes on first.
                rank = taken[edge] * (len(successors) > 1)
                taken[edge] += 1
                is_due = len(successors) > 1 or successor.addr in (_FINISH, 0)
                if is_due and successor.globals.get("is_new"):
                    successor.globals["is_new"] = False
                    yield from self._solve(successor)
                if successor.addr not in (_FINISH, 0):
                    heapq.heappush(queue, (rank, next(order) * (1 if rank else -1), successor))
        if self.lacked_memory:
            raise MemoryError

    def _give_up_path(self, error: Exception) -> None:
        # Z3 reports it as a query that it cannot answer. Other paths may still fit.
        self.lacked_memory |= "out of memory" in f"{error} {error.__cause__}"

    def _address(self, key: Key) -> int:
        return self.addresses.setdefault(key, _INPUTS + _SPACING * len(self.addresses))

    def _entry(self) -> Any:
        options = angr.options
        state = self.project.factory.call_state(
            self.symbols[caller_of(self.tested.function)],
            self._address(()),
            ret_addr=_FINISH,
            prototype="void f(void *)",
            add_options={options.ZERO_FILL_UNCONSTRAINED_MEMORY, options.ZERO_FILL_UNCONSTRAINED_REGISTERS},
            remove_options=options.simplification,
        )
        state.globals["unknowns"], state.globals["pinned"], state.globals["blocks"] = {}, {}, ()
        for index in range(len(self.tested.signature.parameters) + 1):
            _store(state, self._address(()) + 8 * index, claripy.BVV(self._address((index, -1)), 64))
        for index, root in enumerate(self.tested.roots):
            address = self.symbols[root.symbol] if root.symbol else self._address((index, -1))
            self._fill(state, Block((index,), root.shape, root), address)
        for access in "read", "write":
            state.inspect.b(
                f"mem_{access}", when=angr.BP_BEFORE, action=self._follower(f"mem_{access}_address")
            )
        return state

    def _fill(self, state: Any, block: Block, address: int) -> None:
        unknowns = state.globals["unknowns"] = dict(state.globals["unknowns"])
        state.globals["blocks"] += (block,)
        for key, slot in block.inputs[:_MOST_SLOTS]:
            if slot.bits > 64:
                continue  # angr has no long double
            name = "input_" + "_".join(map(str, key))
            is_flag = isinstance(slot.shape, Scalar) and slot.shape.kind == "bool"
            variable = claripy.BVS(name, 1 if is_flag else slot.bits, explicit_name=True)
            at, low = address + slot.bit // 8, slot.bit % 8
            old = _load(state, at, (low + slot.bits + 7) // 8)
            parts = [variable.zero_extend(slot.bits - len(variable))]
            parts = [old[: low + slot.bits], *parts] if low + slot.bits < len(old) else parts
            _store(state, at, claripy.Concat(*parts, old[low - 1 : 0]) if low else claripy.Concat(*parts))
            unknowns[name] = _Unknown(key, slot, variable, {})
            if isinstance(slot.shape, Pointer):
                unknowns[name] = self._pointer(
                    state, block, unknowns[name], slot.shape, state.solver.eval(old)
                )
                state.add_constraints(claripy.Or(*(variable == choice for choice in unknowns[name].choices)))

    def _pointer(
        self, state: Any, block: Block, unknown: _Unknown, pointer: Pointer, initial: int
    ) -> _Unknown:
        key, slot, pointee = unknown.key, unknown.slot, None
        choices: dict[int, int | Key | None] = {initial: None} if initial else {}
        if isinstance(pointer.target, Signature):
            choices[self.symbols[pointer.target.callback]] = 1
        elif len(key) < _DEEPEST_KEY:
            count = usual_count(pointer) if len(key) == 2 or isinstance(pointer.element, Scalar) else 1
            choices[self._address(key)] = count
            pointee = Block(key, Array(pointer.element, count), (block, slot))
            twins = [other.key for other in state.globals["blocks"] if can_share(slot, other)]
            choices |= {self._address(twin): twin for twin in twins[-_MOST_SHARED:]}
        return _Unknown(key, slot, unknown.variable, {**choices, 0: 0}, pointee)

    def _follower(self, attribute: str) -> Any:
        def follow(state: Any) -> None:
            address = getattr(state.inspect, attribute)
            for name in sorted(getattr(address, "variables", ())):
                unknown = state.globals["unknowns"].get(name)
                if unknown and unknown.choices:
                    pinned = state.globals["pinned"].get(name) or self._pin(state, name, unknown)
                    address = claripy.replace(address, unknown.variable, claripy.BVV(pinned, 64))
            setattr(state.inspect, attribute, address)

        return follow

    def _pin(self, state: Any, name: str, unknown: _Unknown) -> int:
        possible = (
            a for a in unknown.choices if a and state.satisfiable(extra_constraints=[unknown.variable == a])
        )
        if not (address := next(possible, 0)):
            raise angr.errors.SimMemoryError("null pointer")
        state.add_constraints(unknown.variable == address)
        state.globals["pinned"] = {**state.globals["pinned"], name: address}
        if unknown.pointee and address == self._address(unknown.key):
            self._fill(state, unknown.pointee, address)
        return address

    def _solve(self, state: Any) -> Iterator[Case]:
        """The smallest values that fit, which are the same whatever model the solver finds first."""
        solver = state.solver._solver.branch()
        constrained = {name for constraint in state.solver.constraints for name in constraint.variables}
        case: Case = {}
        try:
            for name, unknown in state.globals["unknowns"].items():
                value = _settle(solver, unknown) if name in constrained else 0
                entry = unknown.choices.get(value, value)
                if entry is not None and name in constrained:
                    case[unknown.key] = entry
        except claripy.errors.ClaripyError as error:
            self._give_up_path(error)
            return
        yield case


def _settle(solver: Any, unknown: _Unknown) -> int:
    variable, shape = unknown.variable, unknown.slot.shape
    top = (1 << len(variable)) - 1
    ranges = [(0, 0), (1, 127), (top - 127, top), (128, 0xFFFF)]
    if unknown.choices:
        ranges = [(address, address) for address in unknown.choices]
    elif isinstance(shape, Scalar) and shape.kind == "char":
        ranges[1:1] = [(ord("a"), ord("z")), (ord(" "), ord("~"))]
    elif isinstance(shape, Scalar) and shape.kind == "float":
        ranges = [(float_bits(v, len(variable)),) * 2 for v in (0, 1, -1, 100, -100, math.nan)]
    for low, high in [*((low, high) for low, high in ranges if low >= 0 and high <= top), (0, top)]:
        if solver.satisfiable([claripy.UGE(variable, low), claripy.ULE(variable, high)]):
            break
    # Most wide values are pinned by an equality, which one question shows.
    if low < high and len(found := solver.eval(variable, 2)) == 1:
        low = high = found[0]
    while low < high:
        middle = (low + high) // 2
        if solver.satisfiable([claripy.UGE(variable, low), claripy.ULE(variable, middle)]):
            high = middle
        else:
            low = middle + 1
    solver.add(variable == low)
    return int(low)


def _load(state: Any, address: int, size: int) -> Any:
    return state.memory.load(address, size, endness="Iend_LE", inspect=False, disable_actions=True)


def _store(state: Any, address: int, value: Any) -> None:
    state.memory.store(address, value, endness="Iend_LE", inspect=False, disable_actions=True)
