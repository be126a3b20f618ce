"""A mutant, and where in its file it lives."""

import re
from dataclasses import dataclass

from core.mutation.infection import HarmlessIf
from core.mutation.schemata.slots import ConstantSlot, Slot
from core.mutation.subject import Subject
from core.solidity.keccak import selector_of
from core.solidity.outline import Place
from core.solidity.source import Edit, Source, Span

PATCH = "patch"  # in place of an operator, for a mutant that a person wrote


@dataclass(frozen=True)
class Member:
    """The function, modifier or variable declaration that holds a mutant."""

    contract: str
    function: str
    span: Span
    body: Span | None
    is_hidden_constant: bool = False  # it has no getter, so only code that names it can see it
    signature: str = ""  # with the types as the source names them: `fill(Order,IERC20)`
    selector: str = ""

    def is_named(self, name: str) -> bool:
        """By its name, or by a signature with the source's types or the ABI's."""
        if "(" not in name:
            return name == self.function
        signature = plain_signature(name)
        return signature == self.signature or selector_of(signature.encode()) == self.selector


def plain_signature(text: str) -> str:
    """Without spaces, data locations, parameter names or the contract that a type is declared in."""
    text = re.sub(r"\b(?:struct|enum|contract)\s+|[\w$]+\.", "", text)
    text = re.sub(r"(?<=[\w$\])])(?:\s+[\w$]+)+|\s", "", text)
    return re.sub(r"(?<=[(,])(u?int)\b", r"\g<1>256", text)


@dataclass(frozen=True, eq=False)
class Mutant:
    id: str
    operator: str
    source: Source
    edits: tuple[Edit, ...]
    member: Member
    slots: tuple[Slot, ...]  # one per edit, or none if the mutant cannot be switched
    only_logs: bool = False  # it changes which events are logged, and nothing else
    steers_loop: bool = False  # so it may make the loop run until the gas is gone
    harmless_if: HarmlessIf | None = None
    subject: Subject | None = None  # a report has it only for the undetected, and an old one not at all

    @property
    def span(self) -> Span:
        return Span(self.edits[0].span.start, self.edits[-1].span.end)

    @property
    def is_patch(self) -> bool:
        return self.operator == PATCH

    @property
    def is_in_constant(self) -> bool:
        return any(isinstance(slot, ConstantSlot) for slot in self.slots)

    @property
    def declaration(self) -> Place:
        return Place(self.source.path, self.member.span.start)

    @property
    def original(self) -> str:
        return self.source[self.span]

    @property
    def replacement(self) -> str:
        return self.source.edited(self.edits, self.span)

    @property
    def place(self) -> str:
        return f"{self.source.path}:{self.source.position(self.span.start).line}"

    @property
    def lines(self) -> range:
        first, last = (self.source.position(offset).line for offset in self.span)
        return range(first, last + 1)

    def mutated(self) -> Source:
        return Source(self.source.path, self.source.edited(self.edits))
