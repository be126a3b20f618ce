"""Groups items by a key, keeping their order."""

from collections.abc import Callable, Iterable, Iterator, Sequence


def grouped[Item, Key](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def dealt[Item](items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Dealt out like cards, into at most so many parts. None is empty."""
    count = min(len(items), most)
    return [items[start::count] for start in range(count)]


def batches[Item](items: Iterable[Item], size_of: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Runs of items whose sizes add up to the limit at most. A larger item is a batch by itself."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and total + size_of(item) > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size_of(item)
    if batch:
        yield batch
