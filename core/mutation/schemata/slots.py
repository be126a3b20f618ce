"""Slots: places where the original code and its mutants can stand side by side, behind a switch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from core.mutation.schemata.switch import ASSEMBLY_POSITION, CONSTANT_POSITION, MARKER
from core.solidity.source import Edit, Span, tokens

_OWN_NAME = f"name{MARKER}"  # in a copy of a declaration, until its number is known
_WRAP = 2**64  # for a subtraction that cannot overflow


class Variant(NamedTuple):
    """One mutant's text for a slot, with the switch position that selects it."""

    number: int
    text: str


class Switch(NamedTuple):
    """The Solidity that asks which mutant is on."""

    library: str
    any_is_on: str
    on_entry: str = ""  # a statement to run before a function's original

    def is_on(self, variant: Variant) -> str:
        return f"{self.library}.on({variant.number})"


@dataclass(frozen=True)
class Slot:
    span: Span
    can_probe: ClassVar[bool] = True

    @property
    def common_edits(self) -> Sequence[Edit]:
        """What the original and every variant need before they fit in the slot."""
        return ()

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        raise NotImplementedError

    def variant(self, mutated: str) -> str:
        """The mutated text of the span, in the form that `fill` needs."""
        return mutated


@dataclass(frozen=True)
class StatementSlot(Slot):
    """Whole copies of statements: types and stack depth are exactly the mutant's."""

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        choice = "".join(f"if ({switch.is_on(v)}) {{ {v.text} }} else " for v in variants[:-1])
        return f"{{ if ({switch.any_is_on}) {{ {choice}{{ {variants[-1].text} }} }} else {{ {original} }} }}"


@dataclass(frozen=True)
class ValueSlot(Slot):
    """A conditional expression, for where a block cannot stand."""

    # A conditional makes literals unsigned, so signed and bytes values pass through a typed identity.
    identity: str = ""
    # What stands in for a deleted loop step: any harmless expression of its type.
    idle: str = ""
    is_literal: bool = False  # so its type is only a guess

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        typed = f"{switch.library}.as_{self.identity}" if self.identity else ""
        choice = "".join(f"{switch.is_on(v)} ? {typed}({v.text}) : " for v in variants[:-1])
        return f"({switch.any_is_on} ? ({choice}{typed}({variants[-1].text})) : {typed}({original}))"

    def variant(self, mutated: str) -> str:
        return mutated if tokens(mutated) else self.idle


@dataclass(frozen=True)
class AssemblySlot(Slot):
    """Copies of an assembly statement. A row of `if`s, unlike a `switch`, takes no stack."""

    can_probe = False  # assembly in a pure function cannot make a call
    # For `let x := …`, the part before `:=`. It is declared once, and each copy assigns.
    declaration: str = ""
    # solc must see that a pointer is assigned on every path, which only a `switch` shows it.
    assigns_pointer: bool = False

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        if self.assigns_pointer:
            cases = "".join(f"case {v.number} {{ {v.text} }} " for v in variants)
            return f"switch {ASSEMBLY_POSITION} {cases}default {{ {original} }}"
        any_is_on = f"lt(sub({ASSEMBLY_POSITION}, {variants[0].number}), {len(variants)})"
        choice = "".join(f"if eq({ASSEMBLY_POSITION}, {v.number}) {{ {v.text} }} " for v in variants)
        return f"{self.declaration} if {any_is_on} {{ {choice}}} if iszero({any_is_on}) {{ {original} }}"

    @property
    def common_edits(self) -> Sequence[Edit]:
        return [Edit(Span(self.span.start, self.span.start + len("let")), "")] if self.declaration else []


@dataclass(frozen=True)
class ConstantSlot(Slot):
    """A constant's value becomes a choice between new constants of its type."""

    can_probe = False
    name: str
    type_name: str
    is_integer: bool

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        first, last = variants[0].number, variants[-1].number
        unmutated, position = self._copy(f"{first}_off"), CONSTANT_POSITION
        choice = "".join(f"{position} == {v.number} ? {self._copy(v.number)} : " for v in variants[:-1])
        copies = {self._copy(v.number): v.text for v in variants} | {unmutated: original}
        declarations = (
            f"; {self.type_name} constant {name} = {text.replace(_OWN_NAME, name)}"
            for name, text in copies.items()
        )
        return (
            f"addmod({position}, {_WRAP - first}, {_WRAP}) > {last - first} ? {unmutated} : "
            f"{choice}{self._copy(last)}{''.join(declarations)}"
        )

    @property
    def rejecting_zero(self) -> str:
        """To follow a variant, so that solc rejects it as it would a division by it."""
        return f"; {self.type_name} constant {_OWN_NAME}_divisor = 1 / {_OWN_NAME}" * self.is_integer

    def in_assembly(self, numbers: Sequence[int]) -> str:
        """What stands for the constant in assembly, which can read only those that are plain numbers."""
        value = unmutated = self._copy(f"{numbers[0]}_off")
        for number in numbers:
            difference = f"xor({unmutated}, {self._copy(number)})"
            value = f"xor({value}, mul(eq({ASSEMBLY_POSITION}, {number}), {difference}))"
        return value

    def _copy(self, label: int | str) -> str:
        return f"{self.name}_understudy_{label}"


@dataclass(frozen=True)
class FunctionSlot(Slot):
    """Private copies of a function, and a front with its name and no modifiers that calls one."""

    NAME: ClassVar[str] = _OWN_NAME

    front: str
    arguments: str
    making_private: tuple[Edit, ...]

    @property
    def common_edits(self) -> Sequence[Edit]:
        return self.making_private

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        copies = {f"{switch.library}_{v.number}": v.text for v in variants}
        choice = "".join(
            f"if ({switch.is_on(v)}) return {name}({self.arguments}); "
            for v, name in zip(variants, copies, strict=True)
        )
        unmutated = f"{switch.library}_{variants[0].number}_off"
        calling = f"{switch.on_entry}return {unmutated}({self.arguments});"
        front = f"{self.front} {{ if ({switch.any_is_on}) {{ {choice}}} {calling} }}"
        copies[unmutated] = original
        return "\n".join([front, *(text.replace(self.NAME, name) for name, text in copies.items())])
