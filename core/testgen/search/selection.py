"""Chooses the fewest cases that keep the coverage."""

from core.testgen.model.results import CoveragePoint, VerifiedCase


def fewest(cases: list[VerifiedCase], points: frozenset[CoveragePoint]) -> list[VerifiedCase]:
    """Cases that cover as many of the points as all of them do, with none to spare."""
    chosen: list[VerifiedCase] = []
    wanted = missing = points & frozenset[CoveragePoint]().union(*(verified.covered for verified in cases))
    while missing:
        chosen.append(max(cases, key=lambda verified: len(verified.covered & missing)))
        missing -= chosen[-1].covered
    for verified in list(chosen):
        if not wanted.difference(*(other.covered for other in chosen if other is not verified)):
            chosen.remove(verified)
    return chosen
