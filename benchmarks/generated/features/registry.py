"""The list of features."""

from collections.abc import Callable
from dataclasses import dataclass

from ..part import Part

Write = Callable[[Part], None]


@dataclass(frozen=True)
class Feature:
    write: Write
    since: tuple[int, int]  # the oldest forge that has it


FEATURES: dict[str, Feature] = {}


def feature_since(major: int, minor: int) -> Callable[[Write], Write]:
    def register(write: Write) -> Write:
        FEATURES[write.__name__] = Feature(write, (major, minor))
        return write

    return register


feature = feature_since(1, 3)
