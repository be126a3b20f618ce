"""Names and values as C++ text."""

import math
import struct
from collections.abc import Iterable

from core.testgen.model.shapes import Scalar, Slot

_RESERVED = frozenset(
    """alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class co_await
    co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast
    explicit export false friend mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public reinterpret_cast requires static_assert static_cast template this thread_local throw true
    try typeid typename typeof using virtual wchar_t xor xor_eq
    FILE INFINITY NAN SUCCEED TEST Test TestBody SetUp Setup TearDown Run HasFailure IsSkipped
    expected actual""".split()  # noqa: SIM905
)
_ESCAPES = {0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}
_FORMATS = {32: "<f", 64: "<d"}
_EXTENDED_BIAS = 16383


def identifier(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def string(data: Iterable[int]) -> str:
    # Octal, as a hex escape would swallow the digits after it; and no trigraphs.
    escapes = {**_ESCAPES, 0: "\\000", 34: '\\"', 63: "\\?"}
    return '"' + "".join(escapes.get(c, chr(c) if 32 <= c < 127 else f"\\{c:03o}") for c in data) + '"'


def literal(slot: Slot, raw: int) -> str:
    shape, number = slot.shape, slot.number(raw)
    assert isinstance(shape, Scalar)
    if shape.kind == "float":
        return _floating(slot.bits, raw)
    if shape.kind == "bool":
        return "true" if raw else "false"
    if shape.kind == "char" and slot.bits == 8:
        escapes = {**_ESCAPES, 39: "\\'"}
        return "'" + escapes.get(raw, chr(raw) if 32 <= raw < 127 else f"\\x{raw:02x}") + "'"
    if shape.kind == "enum":
        names = (name for name, value in shape.enumerators if value == number)
        return next(names, f"({shape.name}){number}")
    if number == -(1 << 63):
        return "INT64_MIN"
    digits = hex(number) if number > 0xFFFF and not shape.signed else str(number)
    return digits + ("u" if not shape.signed and shape.size >= 4 else "")


def float_bits(value: float, bits: int) -> int:
    if bits in _FORMATS:
        return int.from_bytes(struct.pack(_FORMATS[bits], value), "little")
    sign = (math.copysign(1, value) < 0) << 79
    if not math.isfinite(value):
        return sign | 0x7FFF << 64 | (3 << 62 if math.isnan(value) else 1 << 63)
    fraction, exponent = math.frexp(abs(value))
    return sign | (value != 0 and (exponent - 1 + _EXTENDED_BIAS) << 64 | int(fraction * 2**64))


def float_value(raw: int, bits: int) -> float:
    """For floats and doubles."""
    return float(struct.unpack(_FORMATS[bits], raw.to_bytes(bits // 8, "little"))[0])


def _floating(bits: int, raw: int) -> str:
    if bits in _FORMATS:
        value = float_value(raw, bits)
    else:
        sign, exponent, digits = "-" * (raw >> 79), raw >> 64 & 0x7FFF, raw & (1 << 64) - 1
        power = max(exponent, 1) - _EXTENDED_BIAS - 63
        if exponent == 0x7FFF:
            value = float(f"{sign}inf") if digits == 1 << 63 else math.nan
        elif digits and (digits & (1 << 40) - 1 or abs(power + 63) > 20):
            return f"{sign}{digits:#x}p{power}L"
        else:
            return f"{sign}{math.ldexp(digits, power):.44f}".rstrip("0") + "0L"
    if not math.isfinite(value):
        return "NAN" if math.isnan(value) else "-" * (value < 0) + "INFINITY"
    if bits == 64:
        return repr(value)
    rounded = (float(f"{value:.{places}g}") for places in range(1, 10))
    return f"{next((v for v in rounded if abs(v) < 3.4028235e38 and float_bits(v, 32) == raw), value)!r}f"
