"""C types as test generation sees them: their layout, their scalar slots and their C++ spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Literal

# Elements and slots past these keep their initial value, and are not checked.
MOST_ELEMENTS, _MOST_SLOTS = 256, 512


@dataclass(frozen=True)
class Scalar:
    name: str
    size: int
    kind: Literal["int", "char", "bool", "float", "enum"]
    signed: bool = False
    enumerators: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Pointer:
    # None for void and for incomplete types.
    target: Shape | None
    is_stream: bool = False
    # What a parameter written as an array promises.
    least: int = 1
    size = 8

    @property
    def element(self) -> Shape:
        return CHAR if self.is_stream else self.target or BYTE


@dataclass(frozen=True)
class Array:
    element: Shape
    count: int

    @property
    def size(self) -> int:
        return self.element.size * self.count


@dataclass(frozen=True)
class Field:
    # Empty for an anonymous member or an unnamed bit-field.
    name: str
    shape: Shape
    bit: int
    width: int | None


@dataclass(eq=False)
class Record:
    """A struct or a union."""

    keyword: str
    tag: str
    size: int
    alignment: int
    fields: list[Field] = field(default_factory=list)


@dataclass(frozen=True)
class Signature:
    """The type of a function."""

    result: Shape | None
    parameters: tuple[Shape, ...]
    variadic: bool
    size = 1

    @property
    def callback(self) -> str:
        """The name of the function that tests pass for a pointer of this type."""
        spelling = declare(self, "from").replace("*", " ptr ").replace("...", "etc")
        return "_".join(["callback", *re.findall(r"\w+", spelling)]).removesuffix("_from")


@dataclass(frozen=True)
class Opaque:
    """A type that tests can make room for, but can neither build nor check."""

    spelling: str
    size: int
    alignment: int


Shape = Scalar | Pointer | Array | Record | Signature | Opaque
CHAR, BYTE = Scalar("char", 1, "char", True), Scalar("unsigned char", 1, "int")


@dataclass(frozen=True)
class Slot:
    """One number or pointer inside a value. `path` leads to it, as in `.points[2].x`."""

    path: str
    bit: int
    bits: int
    shape: Scalar | Pointer

    def read(self, data: bytes) -> int:
        window = data[self.bit // 8 : (self.bit + self.bits + 7) // 8]
        return int.from_bytes(window, "little") >> self.bit % 8 & self.mask

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    def number(self, raw: int) -> int:
        negative = isinstance(self.shape, Scalar) and self.shape.signed and raw >> self.bits - 1
        return raw - (1 << self.bits) if negative else raw


@cache
def slots_of(shape: Shape) -> tuple[Slot, ...]:
    return tuple(islice(_slots(shape, "", 0, None), _MOST_SLOTS))


def _slots(shape: Shape, path: str, bit: int, width: int | None) -> Iterator[Slot]:
    if isinstance(shape, Scalar | Pointer):
        yield Slot(path, bit, width or min(shape.size * 8, 80), shape)
    elif isinstance(shape, Array):
        for index in range(min(shape.count, MOST_ELEMENTS)):
            yield from _slots(shape.element, f"{path}[{index}]", bit + index * shape.element.size * 8, None)
    elif isinstance(shape, Record):
        members = [member for member in shape.fields if member.name or member.width is None]
        if shape.keyword == "union" and members:
            members = [max(members, key=_capacity)]
        for member in members:
            inner = f"{path}.{member.name}" if member.name else path
            yield from _slots(member.shape, inner, bit + member.bit, member.width)


def _capacity(member: Field) -> tuple[int, int]:
    """Ranks a union's members. Tests set the one that can hold the most bit patterns."""
    slots = slots_of(member.shape)
    plain = sum(slot.bits for slot in slots if isinstance(slot.shape, Scalar) and slot.shape.kind == "int")
    return member.width or sum(slot.bits for slot in slots), plain


def alignment_of(shape: Shape) -> int:
    if isinstance(shape, Array):
        return alignment_of(shape.element)
    return shape.alignment if isinstance(shape, Record | Opaque) else shape.size


def declare(shape: Shape | None, name: str = "") -> str:
    """A C++ declaration, without qualifiers, so that a test can assign every part."""
    match shape:
        case Pointer(is_stream=True):
            return f"FILE *{name}"
        case Pointer(target=target):
            return declare(target, f"(*{name})" if isinstance(target, Array | Signature) else f"*{name}")
        case Array(element, count):
            return declare(element, f"{name}[{count}]")
        case Signature(result, parameters, variadic):
            return declare(result, f"{name}({', '.join([*map(declare, parameters), *['...'] * variadic])})")
        case Record():
            base = f"{shape.keyword} {shape.tag}"
        case Opaque():
            base = f"utbot_opaque<{shape.size}, {shape.alignment}>"
        case Scalar():
            base = shape.name
        case None:
            base = "void"
    return f"{base} {name}".rstrip()
