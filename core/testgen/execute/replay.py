"""Runs cases on the compiled code. runner.c is the other end of this."""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.support import process
from core.support.errors import UnderstudyError
from core.testgen.emit.cpp_view import caller_of
from core.testgen.execute.builds import Program
from core.testgen.model.cases import Block, Case, blocks_of
from core.testgen.model.shapes import CHAR, Pointer, Shape, Signature, Slot, slots_of
from core.testgen.model.subject import FunctionUnderTest

ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=0:symbolize=0:detect_stack_use_after_return=1:print_legend=0",
    "UBSAN_OPTIONS": "symbolize=0",
    "GCOV_PREFIX_STRIP": "999",
    "LC_ALL": "C",
    "PATH": os.defpath,
}
_CAUSES = (
    r"([^/\s]+:\d+):\d+(?=: runtime error): runtime error(: .*)",
    r"([^/\s]+:\d+): \w+(: Assertion .* failed)",
    r"SUMMARY: (AddressSanitizer)(: [\w-]+)",
)
_DEEPEST_VIEW, _POINTERS_FOLLOWED, _BATCH_SECONDS = 2, 12, 120


@dataclass(eq=False)
class MemoryView:
    """Memory that is read back after the call: a block, the result, or what a pointer in one leads to."""

    shape: Shape
    address: int = 0
    before: bytes = b""
    # Empty if it was freed, or cannot be read.
    after: bytes = b""
    targets: dict[Slot, MemoryView] = field(default_factory=dict)


@dataclass
class Execution:
    """What one case did in one program."""

    # "return", "exit", "signal", "sanitizer", "refused" (a system call) or "heavy" (out of time or memory).
    # Under memcheck, also "unset".
    ending: str = "heavy"
    status: int = 0
    edges: frozenset[str] = frozenset()
    message: str = ""
    # The address of the program.
    base: int = 0
    views: dict[Block, MemoryView] = field(default_factory=dict)
    result: MemoryView | None = None

    @property
    def cause(self) -> str:
        """What went wrong, in words that are the same on every run. Empty if nothing did."""
        if self.ending not in ("signal", "sanitizer"):
            return ""
        for pattern in _CAUSES:
            if found := re.search(pattern, self.message):
                text = re.sub(r"0x[0-9a-f]{6,}", "<address>", "".join(found.groups()))
                return text.replace("AddressSanitizer: SEGV", "segmentation fault")
        return (signal.strsignal(self.status) or "crash").lower() if self.ending == "signal" else "crash"


def replay(
    program: Program, tested: FunctionUnderTest, cases: Sequence[Case], folder: Path, *, observe: bool = False
) -> list[Execution]:
    """With `observe`, memory is read back, and case n leaves its coverage data in `folder`/n."""
    if not cases:
        return []
    scripts = [ReplayScript(program, tested, case, n if observe else None) for n, case in enumerate(cases)]
    finished = process.run(
        [program.path, str(program.build.fill), str(program.build.milliseconds)],
        cwd=folder,
        env=ENVIRONMENT,
        stdin="".join(f"{' '.join(script.steps)}\n" for script in scripts),
        timeout=_BATCH_SECONDS,
    )
    _, started, output = finished.stdout.rpartition("\nutbot ")
    if not started:
        raise UnderstudyError(f"its {program.build.name} build does not start: {finished.output[-300:]}")
    base, *lines, _ = output.split("\n")
    runs = [script.read(line, int(base, 16)) for script, line in zip(scripts, lines, strict=False)]
    return runs + [Execution() for _ in cases[len(runs) :]]


class ReplayScript:
    """The steps that run one case, and the reader of their answer."""

    def __init__(self, program: Program, tested: FunctionUnderTest, case: Case, number: int | None) -> None:
        self.steps: list[str] = []
        self.offsets, self.regions = program.offsets, 0
        self.run = Execution()
        self.dumps: list[tuple[MemoryView, str]] = []
        blocks, result = blocks_of(tested, case), tested.signature.result
        count = len(tested.signature.parameters)
        places = {block: self._place(block, tested) for block in blocks[:count]}
        result_region = self._region("A", max(result.size, 1) if result else 1, 64, 0)
        places |= {block: self._place(block, tested) for block in blocks[count:]}
        for block in blocks:
            for slot, value in block.values.items():
                self._store(places, block, slot, value)
        if number is not None:
            self._step("M", number)
            watched = [block for block in blocks if not block.root or block.root.role == "global"]
            self.run.views = {block: MemoryView(block.shape) for block in watched}
        for block, view in self.run.views.items():
            self._dump(view, "before", "d", places[block])
        self._step("C", self.offsets[caller_of(tested.function)])
        for block, view in self.run.views.items():
            self._observe(view, places[block])
        if number is not None and result and result.size:
            self.run.result = MemoryView(result)
            self._observe(self.run.result, result_region)

    def read(self, line: str, base: int) -> Execution:
        head, edges, dumps, message = line.split("|")
        run = self.run
        run.ending, run.status = head.split()[0], int(head.split()[1])
        run.edges, run.base = frozenset(edges.split()), base
        run.message = bytes.fromhex(message).decode(errors="replace")
        for (view, moment), dump in zip(self.dumps, dumps.split(), strict=False):
            address, data = dump.split(":")
            view.address = int(address, 16)
            setattr(view, moment, bytes.fromhex(data))
        return run

    def _step(self, operation: str, *numbers: int) -> None:
        self.steps.append(operation + " %x" * len(numbers) % numbers)

    def _region(self, operation: str, *numbers: int) -> int:
        self._step(operation, *numbers)
        self.regions += 1
        return self.regions - 1

    def _place(self, block: Block, tested: FunctionUnderTest) -> int:
        if block.root and block.root.symbol:
            return self._region("G", self.offsets[block.root.symbol])
        return self._region("A", max(block.shape.size, 1), block.alignment, not tested.frees)

    def _store(
        self, places: dict[Block, int], block: Block, slot: Slot, value: int | Block | Signature
    ) -> None:
        if isinstance(value, int):
            for low in range(0, slot.bits, 64):
                self._step(
                    "w", places[block], slot.bit + low, min(slot.bits - low, 64), value >> low & 2**64 - 1
                )
        elif isinstance(value, Signature):
            self._step("p", places[block], slot.bit // 8, self._region("G", self.offsets[value.callback]))
        elif isinstance(slot.shape, Pointer) and slot.shape.is_stream:
            self._step("s", places[block], slot.bit // 8, places[value], value.shape.size - 1)
        else:
            self._step("p", places[block], slot.bit // 8, places[value])

    def _dump(self, view: MemoryView, moment: str, operation: str, *numbers: int) -> None:
        last = slots_of(view.shape)[-1:]
        is_string = operation == "f" and view.shape == CHAR
        self._step(
            operation, *numbers, 0 if is_string else (last[0].bit + last[0].bits + 7) // 8 if last else 1
        )
        self.dumps.append((view, moment))

    def _observe(self, view: MemoryView, region: int, depth: int = 0) -> None:
        if not depth:
            self._dump(view, "after", "d", region)
        for slot, shape in list(_data_pointers(view.shape))[: _POINTERS_FOLLOWED * (depth < _DEEPEST_VIEW)]:
            view.targets[slot] = MemoryView(shape)
            self._dump(view.targets[slot], "after", "f", region, slot.bit // 8)
            self.regions += 1
            self._observe(view.targets[slot], self.regions - 1, depth + 1)


def _data_pointers(shape: Shape) -> Iterator[tuple[Slot, Shape]]:
    for slot in slots_of(shape):
        if isinstance(slot.shape, Pointer) and slot.shape.target and slots_of(slot.shape.target):
            yield slot, slot.shape.target
