"""Cheap inputs to try before the solver, and variations on those that did well. They are seeded."""

import ast
import math
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from random import Random

from core.stubs.variables import LONGEST_SEQUENCE
from core.testgen.model.cases import Block, Case, Key, blocks_of, can_share, plainest, tidied, usual_count
from core.testgen.model.literals import float_bits
from core.testgen.model.shapes import CHAR, Pointer, Scalar, Signature, Slot
from core.testgen.model.subject import FunctionUnderTest

_FLOATS = 0.0, 1.0, -1.0, 0.5, -2.5, 10.0, 100.0, -1000.0, 1e-9, 1e30, math.inf, math.nan
_SHOWN_BLOCKS = 12


class Guesser:
    """Makes random cases for one function, favouring the literals of its source."""

    def __init__(self, tested: FunctionUnderTest, literals: Iterable[str] = ()) -> None:
        self.tested, self.random = tested, Random(0)
        self.numbers: list[float] = [0, 1, -1]
        self.words: list[bytes] = [b"0", b"12", b"-3", b"1.5"]
        for text in literals:
            with suppress(ValueError, SyntaxError, TypeError), warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(re.sub(r"(?<=\d)[uUlL]+$|(?<=\.)f$", "", text))
                if isinstance(value, str):
                    self.words.append(value.encode()[:20])
                    self.numbers += map(ord, value[: len(value) == 1])
                elif isinstance(value, int | float) and abs(value) < 2**64:
                    self.numbers.append(value)

    def fresh(self) -> Case:
        case = plainest(self.tested)
        # Some cases leave much at zero, and some leave nothing.
        density, done = self.random.choice((0.3, 0.8, 1, 1)), set[Key]()
        for _depth in range(5):
            blocks = blocks_of(self.tested, case)
            for block in [block for block in blocks if block.key not in done]:
                done.add(block.key)
                if block.root and block.root.role == "global" and not self.random.randrange(3):
                    continue
                for key, slot in block.inputs[:40]:
                    if self.random.random() < (0.1 if key in case else density):
                        case[key] = self._value(key, slot, blocks)
                if block.element == CHAR and self.random.randrange(2):
                    self._write_words(case, block, 0)
        return tidied(self.tested, case)

    def varied(self, case: Case) -> Case:
        case = dict(case)
        for _ in range(self.random.choice((1, 1, 2, 4))):
            blocks = blocks_of(self.tested, case)
            block = self.random.choice([block for block in blocks if block.inputs] or [None])
            if not block:
                break
            inputs = block.inputs
            index = self.random.randrange(self.random.randint(1, len(inputs)))
            key, slot = inputs[index]
            if block.element == CHAR and self.random.randrange(2):
                self._write_words(case, block, index)
            elif isinstance(slot.shape, Scalar) and not self.random.randrange(5):
                twins = [
                    v
                    for b in blocks
                    for s, v in b.values.items()
                    if (s.shape, s.bits) == (slot.shape, slot.bits)
                ]
                case[key] = self.random.choice([value for value in twins if isinstance(value, int)] or [0])
            else:
                case[key] = self._value(key, slot, blocks)
        return tidied(self.tested, case)

    def _write_words(self, case: Case, block: Block, start: int) -> None:
        text = b"".join(self.random.choices(self.words, k=self.random.choice((1, 1, 2, 4))))
        text += b"\0" * self.random.randrange(2)
        case.update({key: byte for (key, _), byte in zip(block.inputs[start:], text, strict=False)})

    def _value(self, key: Key, slot: Slot, blocks: list[Block]) -> int | Key:
        root = self.tested.roots[key[0]]
        if root.role == "sequence" and isinstance(root.shape, Scalar):
            return self.random.randint(0, LONGEST_SEQUENCE)
        if isinstance(slot.shape, Scalar):
            return self._scalar(slot, slot.shape)
        return self._pointer(key, slot, slot.shape, blocks)

    def _pointer(self, key: Key, slot: Slot, pointer: Pointer, blocks: list[Block]) -> int | Key:
        chance = self.random.random()
        if isinstance(pointer.target, Signature) or pointer.is_stream:
            return usual_count(pointer) * (chance < 0.9)
        if chance < 0.15 and (twins := [b.key for b in blocks if can_share(slot, b) and b.key != key]):
            return self.random.choice(twins)
        is_crowded = len(blocks) > len(self.tested.roots) + _SHOWN_BLOCKS
        if chance > (0.5 if len(key) == 2 else 0.2 if is_crowded else 0.8):
            return 0
        return usual_count(pointer) if len(key) == 2 or isinstance(pointer.element, Scalar) else 1

    def _scalar(self, slot: Slot, shape: Scalar) -> int:
        random, chance = self.random, self.random.random()
        if shape.kind == "bool":
            return random.randrange(2)
        if shape.kind == "float":
            return float_bits(random.choice(_FLOATS if chance < 0.7 else self.numbers), slot.bits)
        if shape.enumerators and chance < 0.9:
            value = random.choice(shape.enumerators)[1]
        elif chance < 0.3:
            value = int(random.choice(self.numbers)) + random.choice((0, 0, 0, 1, -1))
        elif chance < 0.9:
            value = random.randrange(32, 127) if shape.size == 1 else random.randint(-4 * shape.signed, 10)
        elif chance < 0.97:
            value = random.randint(-300 * shape.signed, 300)
        else:
            value = random.choice(
                (slot.mask, slot.mask >> 1, ~(slot.mask >> 1), random.getrandbits(slot.bits))
            )
        return value & slot.mask
