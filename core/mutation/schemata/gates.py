"""Gates: a cheap test in front of each slot, so that a slot with nothing to do does not ask the switch.

A gate is a word in the bytecode that spells out its slot's numbers. Setting the word's top bit opens it.
"""

from collections.abc import Iterable, Iterator

_CLOSED, _OPEN = "5e", "de"
_PREFIX, _SUFFIX = "91c47ad2f63b08e5b7c2493fa61d", "e48b37c5d29a6f"
PATTERN = f"{_CLOSED}{_PREFIX}[0-9a-f]{{20}}{_SUFFIX}"
# The optimiser would compute a word with a run of zeros from its parts, and then we could not find it.
_MASK = 0xB7D3962E5CA1E84F7B39


def gate(library: str, positions: range = range(0), watches: range = range(0)) -> str:
    """A Solidity condition, with the gate closed."""
    digits = "".join(f"{numbers.start:06x}{len(numbers):04x}" for numbers in (positions, watches))
    return f"{library}.isOpen(0x{_CLOSED}{_PREFIX}{int(digits, 16) ^ _MASK:020x}{_SUFFIX})"


class Gates:
    def __init__(self, words: Iterable[bytes]) -> None:
        """`words` are in hex. Those that are no gates do not count."""
        gates = (word for word in words if word.startswith(f"{_CLOSED}{_PREFIX}".encode()))
        self._by_number = {number: word for word in gates for number in _numbers_in(word)}

    def opened(self, numbers: Iterable[int] | None) -> dict[bytes, bytes]:
        """What the gates of these positions and watches become; with None, all of them."""
        chosen = self._by_number if numbers is None else (n for n in numbers if n in self._by_number)
        return {(word := self._by_number[n]): _OPEN.encode() + word[len(_CLOSED) :] for n in chosen}


def _numbers_in(word: bytes) -> Iterator[int]:
    digits = f"{int(word[len(_CLOSED + _PREFIX) : -len(_SUFFIX)], 16) ^ _MASK:020x}"
    for part in digits[:10], digits[10:]:
        yield from range(start := int(part[:6], 16), start + int(part[6:], 16))
