"""Makes a case small and readable, as long as it still does the same."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, takewhile
from operator import ne

from core.stubs.variables import LONGEST_SEQUENCE
from core.support.grouping import grouped
from core.testgen.model.cases import Block, Case, Key, blocks_of, tidied
from core.testgen.model.literals import float_bits
from core.testgen.model.shapes import Pointer, Scalar, Slot
from core.testgen.model.subject import FunctionUnderTest

# None removes an entry.
Edit = dict[Key, int | None]
_ROUNDS, _MOST_EDITS = 4, 60


def shrink(
    tested: FunctionUnderTest, case: Case, still_good: Callable[[list[Case]], list[bool]]
) -> list[Case]:
    """Each case is smaller than the last. Buffers shrink last, as only a sanitizer sees one too short."""
    history = [case]

    def improve(choices: list[list[Edit]]) -> bool:
        """Takes at most one edit from each list."""
        tried = [(index, edit) for index, edits in enumerate(choices) for edit in edits][:_MOST_EDITS]
        accepted = still_good([_edited(history[-1], edit) for _, edit in tried])
        good = {index: edit for (index, edit), ok in reversed([*zip(tried, accepted, strict=True)]) if ok}
        if not good:
            return False
        combined = [*accumulate(reversed(good.values()), _edited, initial=history[-1])][1:]
        accepted = [True, *still_good(combined[1:])]
        history.append(tidied(tested, [case for case, ok in zip(combined, accepted, strict=True) if ok][-1]))
        return not accepted[-1] or len(tried) == _MOST_EDITS

    improve(list(_equal_values(blocks_of(tested, case), case)))
    for choices_in in _tail_removals, _removals, _simpler_values, _shorter_buffers:
        for _ in range(_ROUNDS):
            if not improve(
                [edits for b in blocks_of(tested, history[-1]) for edits in choices_in(b, history[-1])]
            ):
                break
    return history


def _edited(case: Case, edit: Edit) -> Case:
    return {key: value for key, value in {**case, **edit}.items() if value is not None}


def _is_shown(block: Block) -> bool:
    """A parameter or stub value that the test spells out, whatever it is."""
    roles = "parameter", "stub"
    return bool(block.root and block.root.role in roles and isinstance(block.shape, Scalar | Pointer))


def _equal_values(blocks: list[Block], case: Case) -> Iterator[list[Edit]]:
    """Values that have to be equal can only change together."""
    shown = [(key, slot) for block in blocks if _is_shown(block) for key, slot in block.inputs]
    for (slot, _), group in grouped(shown, lambda item: (item[1], case.get(item[0], 0))).items():
        if len(group) > 1 and isinstance(slot.shape, Scalar):
            yield [{key: _preferred_values(slot, slot.shape, 2)[0] for key, _ in group}]


def _tail_removals(block: Block, case: Case) -> Iterator[list[Edit]]:
    keys = [key for key, _ in block.inputs if key in case]
    if len(keys) > 2:
        yield [dict.fromkeys(keys[kept:]) for kept in (0, 1, 2, 4, 8, 16) if kept < len(keys)]


def _removals(block: Block, case: Case) -> Iterator[list[Edit]]:
    if not _is_shown(block):
        yield from ([dict.fromkeys([key])] for key, _ in block.inputs if key in case)


def _simpler_values(block: Block, case: Case) -> Iterator[list[Edit]]:
    for key, slot in block.inputs:
        if isinstance(slot.shape, Scalar) and (key in case or _is_shown(block)):
            preferred, value = _preferred_values(slot, slot.shape, key[0] + key[-1] + 1), case.get(key)
            if block.root and block.root.role == "sequence" and isinstance(block.shape, Scalar):
                preferred = list(range(1, LONGEST_SEQUENCE + 1))
            yield [{key: other} for other in takewhile(partial(ne, value), preferred)]


def _preferred_values(slot: Slot, shape: Scalar, position: int) -> list[int]:
    """Different ones for each position, as a test with nothing but zeros proves little."""
    if shape.kind == "bool":
        return [0, 1]
    if shape.kind == "float":
        return [float_bits(value, slot.bits) for value in (position + 0.5, 0, -1.5, 100)]
    if shape.kind == "char":
        return [(ord("a") + (position - 1) % 26) & slot.mask, 0]
    values = [value for _, value in shape.enumerators[:4]] or [position + 1, 1, 0, -shape.signed, 10, 100]
    return [*dict.fromkeys(value & slot.mask for value in values)]


def _shorter_buffers(block: Block, case: Case) -> Iterator[list[Edit]]:
    count = case.get(block.key)
    if block.pointer and isinstance(count, int):
        used = max((slot.bit // 8 // block.pointer.element.size + 1 for slot in block.values), default=1)
        # Bytes get one to spare, for a terminator.
        needed = used + (block.pointer.element.size == 1)
        yield [{block.key: needed}] * (needed < count)
