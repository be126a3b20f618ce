"""A case, which is one set of inputs for a function, and the blocks of memory that it stands for."""

import re
from dataclasses import dataclass, field

from core.testgen.model.shapes import (
    CHAR,
    Array,
    Pointer,
    Record,
    Scalar,
    Shape,
    Signature,
    Slot,
    alignment_of,
    slots_of,
)
from core.testgen.model.subject import FunctionUnderTest, Root

# The index of a root, then of a slot in it, then of a slot in what that one points to, and so on.
Key = tuple[int, ...]
# A scalar holds its bits. A pointer holds zero, how many elements it points to, or the key of another
# pointer whose target it shares. A slot with no entry is zero; in a global, it keeps its initial value.
Case = dict[Key, int | Key]

STREAM_SIZE = 40  # as in models.c
_MOST_BLOCKS = 64


@dataclass(eq=False)
class Block:
    """A piece of memory that a test sets up: a root variable, or what a pointer leads to."""

    key: Key
    shape: Shape
    # A root, or the block and the slot that point here.
    origin: Root | tuple[Block, Slot]
    values: dict[Slot, int | Block | Signature] = field(default_factory=dict)

    @property
    def root(self) -> Root | None:
        return self.origin if isinstance(self.origin, Root) else None

    @property
    def element(self) -> Shape | None:
        return self.shape.element if isinstance(self.shape, Array) and not self.root else None

    @property
    def inputs(self) -> list[tuple[Key, Slot]]:
        """The slots that a case can set. A string keeps its terminator."""
        slots = slots_of(self.shape)
        return [
            ((*self.key, index), slot)
            for index, slot in enumerate(slots[: len(slots) - (self.element == CHAR)])
        ]

    @property
    def pointer(self) -> Pointer | None:
        """The type of what points here."""
        shape = None if isinstance(self.origin, Root) else self.origin[1].shape
        return shape if isinstance(shape, Pointer) else None

    @property
    def alignment(self) -> int:
        return 16 if self.pointer == Pointer(None) else alignment_of(self.shape)

    @property
    def label(self) -> str:
        if isinstance(self.origin, Root):
            return self.origin.name
        owner, slot = self.origin
        return "_".join([owner.label, *re.findall(r"\w+", slot.path.removeprefix("[0]"))])


def usual_count(pointer: Pointer) -> int:
    """How many elements a pointer gets before a case is made smaller."""
    element = pointer.element
    if isinstance(element, Signature):
        return 1
    if pointer.is_stream:
        return STREAM_SIZE
    if pointer.least > 1:
        return pointer.least + (element == CHAR)
    if isinstance(element, Scalar):
        return 24 if element.size == 1 else 10
    return 10 if isinstance(element, Pointer) else 2 if isinstance(element, Record) else 3


def plainest(tested: FunctionUnderTest) -> Case:
    """Every pointer parameter points to zeros."""
    return {
        (index, 0): usual_count(root.shape)
        for index, root in enumerate(tested.roots)
        if isinstance(root.shape, Pointer) and (root.role == "parameter" or root.shape.is_stream)
    }


def blocks_of(tested: FunctionUnderTest, case: Case) -> list[Block]:
    """The roots, then what they lead to. Entries that nothing leads to are ignored."""
    blocks = [Block((index,), root.shape, root) for index, root in enumerate(tested.roots)]
    entries: dict[Key, list[Key]] = {}
    for key in sorted(case):
        entries.setdefault(key[:-1], []).append(key)
    shared = []
    for block in blocks:
        slots = slots_of(block.shape)
        for key in entries.get(block.key, ()):
            if key[-1] >= len(slots) - (block.element == CHAR):
                break
            slot, value = slots[key[-1]], case[key]
            block.values[slot] = 0
            if isinstance(value, tuple):
                shared.append((block, slot, value))
            elif isinstance(slot.shape, Scalar):
                block.values[slot] = value
            elif value and isinstance(slot.shape.target, Signature):
                block.values[slot] = slot.shape.target
            elif value and len(blocks) < len(tested.roots) + _MOST_BLOCKS:
                count = max(value, slot.shape.least, 2 * slot.shape.is_stream)
                blocks.append(Block(key, Array(slot.shape.element, count), (block, slot)))
                block.values[slot] = blocks[-1]
    by_key = {block.key: block for block in blocks}
    for block, slot, key in shared:
        if key in by_key and can_share(slot, by_key[key]):
            block.values[slot] = by_key[key]
    return blocks


def can_share(slot: Slot, block: Block) -> bool:
    return block.pointer == slot.shape


def tidied(tested: FunctionUnderTest, case: Case) -> Case:
    """The case without the entries that have no effect."""
    live = {key for block in blocks_of(tested, case) for key, slot in block.inputs if slot in block.values}
    return {key: value for key, value in sorted(case.items()) if key in live}
