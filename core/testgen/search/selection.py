"""Chooses the fewest cases that keep the coverage."""

from core.testgen.model.results import CoveragePoint, VerifiedCase


def fewest(results: list[VerifiedCase], points: frozenset[CoveragePoint]) -> list[VerifiedCase]:
    """Covers what they all cover of these points, and none of those kept can be left out."""
    chosen: list[VerifiedCase] = []
    wanted = missing = points & frozenset[CoveragePoint]().union(*(verified.covered for verified in results))
    while missing:
        chosen.append(max(results, key=lambda verified: len(verified.covered & missing)))
        missing -= chosen[-1].covered
    for verified in list(chosen):
        if not wanted.difference(*(other.covered for other in chosen if other is not verified)):
            chosen.remove(verified)
    return chosen
