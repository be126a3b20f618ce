"""What a stub's header remembers about each symbol from one sync to the next."""

from dataclasses import dataclass
from typing import Literal

from core.stubs.read.outline import identifiers
from core.stubs.variables import owned_names

# One line of source can expand to different symbols in two configurations, with no #if to tell them
# apart. The first is then compiled by default, and the others on request.
Variant = Literal["", "default", "other"]


@dataclass(frozen=True)
class StubEntry:
    """One symbol of a stub, as its header records it."""

    name: str
    # 1, unless the name has several definitions.
    number: int
    # The declaration that it comes from, as a key of `ParsedSource.origins`.
    origin: str
    # A fingerprint, not the text.
    signature: str
    # Fingerprints of the definitions as generated, to tell an edited one.
    pristine: tuple[str, ...]
    declarations: tuple[str, ...]
    # Its definitions stand under `#ifdef UTBOT_HAS_...`, as some configuration lacks it.
    guarded: bool = False
    variant: Variant = ""

    @property
    def key(self) -> str:
        return self.name if self.number == 1 else f"{self.name}__{self.number}"

    @property
    def names(self) -> list[str]:
        """What its stub defines. A person may use the other `_symbolic` names for helpers."""
        declared = identifiers(" ".join(self.declarations)) | {self.name}
        return [name for name in owned_names(self.name) if name in declared]

    @property
    def claim(self) -> str:
        """How the cache notes that a configuration needs this symbol with this signature."""
        return f"{self.name} {self.signature}"

    @property
    def guard(self) -> str:
        return f"UTBOT_HAS_{self.key}"

    @property
    def selector(self) -> str:
        """The macro that turns off a default variant, or turns on another."""
        return f"UTBOT_{'WITHOUT' if self.variant == 'default' else 'WITH'}_{self.key}"
