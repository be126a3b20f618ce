"""The list of features."""

from collections.abc import Callable
from dataclasses import dataclass

from ..part import Part

Write = Callable[[Part], None]


@dataclass(frozen=True)
class Feature:
    write: Write
    since: tuple[int, ...]  # the oldest forge that has it


FEATURES: dict[str, Feature] = {}


def feature_since(*forge: int) -> Callable[[Write], Write]:
    def register(write: Write) -> Write:
        FEATURES[write.__name__] = Feature(write, forge)
        return write

    return register


feature = feature_since(1, 3)
