"""Groups the survivors that one missing test would explain, and puts the worst group first."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.campaign.verdict import UNDETECTED, Results, Status, Verdict
from core.mutation import stakes
from core.mutation.mutant import Mutant
from core.mutation.operators import control
from core.mutation.subject import Branch, Doubt, Stake, Subject, Topic, code
from core.support.grouping import grouped
from core.support.hashing import digest

ID_PREFIX = "f-"
# One test can cover these for all of a contract's functions.
_BY_CONTRACT = (Topic.GUARD, Topic.REENTRY, Topic.TRANSFER, Topic.OVERFLOW)
_BY_NAME = (Topic.GUARD, Topic.CHECK, Topic.PATCH)


class Gap(NamedTuple):
    """What a finding's mutants have in common. It holds no line number, so edits elsewhere leave it alone."""

    path: str
    contract: str
    function: str
    topic: Topic | None  # none for code that no test reaches
    name: str = ""
    branches: tuple[Branch, ...] = ()
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Finding:
    gap: Gap
    verdicts: Mapping[Mutant, Verdict]  # with the mutant that shows the gap best first
    is_whole_function: bool = False  # no test reaches any of it

    @cached_property
    def id(self) -> str:
        # To accept that a bound is untested is not to accept, later, that the whole check is.
        return ID_PREFIX + digest(self.gap, self.is_removable)[:8]

    @property
    def lead(self) -> Mutant:
        return next(iter(self.verdicts))

    @cached_property
    def stake(self) -> Stake:
        return min(subject_of(mutant).stake for mutant in self.verdicts)

    @cached_property
    def is_removable(self) -> bool:
        return any(subject_of(mutant).removes for mutant in self.verdicts)

    @property
    def functions(self) -> list[str]:
        in_order = sorted(self.verdicts, key=lambda mutant: mutant.span)
        return list(dict.fromkeys(filter(None, (self.gap.function, *(m.member.function for m in in_order)))))


def findings_in(results: Results) -> list[Finding]:
    undetected = {m: verdict for m, verdict in results.verdicts.items() if verdict.status in UNDETECTED}
    gaps = _Gaps(undetected)
    reached = {_function_of(m) for m in results.having(Status.KILLED, Status.SURVIVED, Status.TIMEOUT)}
    findings = (
        Finding(
            gap,
            {m: undetected[m] for m in sorted(mutants, key=lambda m: _telling(m, undetected[m], gap))},
            is_whole_function=gap[:3] not in reached and not gap.branches,
        )
        for gap, mutants in grouped(undetected, gaps.of).items()
    )
    return sorted(findings, key=_worst_first)


def subject_of(mutant: Mutant) -> Subject:
    """A mutant from an older report has only its text to go by."""
    if mutant.subject:
        return mutant.subject
    line = mutant.source[mutant.source.whole_lines(mutant.span)].strip()
    if mutant.operator == control.remove_modifier.name:
        name = mutant.original.strip().partition("(")[0]
        return Subject(Topic.GUARD, stakes.of_modifier(name, None), name, removes=True)
    if line.startswith("emit "):
        return Subject(Topic.EVENT, Stake.EVENTS, line.removeprefix("emit ").partition("(")[0])
    return Subject(Topic.EFFECT, stakes.of_text(line), code(line))


def _function_of(mutant: Mutant) -> tuple[str, str, str]:
    return mutant.source.path, mutant.member.contract, mutant.member.function


class _Gaps:
    def __init__(self, undetected: Mapping[Mutant, Verdict]) -> None:
        self._verdicts = undetected
        self._unreached: dict[Gap, Subject] = {}
        self._unchecked: set[Gap] = set()
        for mutant, verdict in undetected.items():
            subject = subject_of(mutant)
            if verdict.status is Status.NO_COVERAGE and not _is_refusal(subject):
                if subject.topic not in (Topic.GUARD, Topic.CONSTANT) and mutant.member.body:
                    self._unreached[Gap(*_function_of(mutant), None, branches=subject.branches)] = subject
            elif subject.topic is Topic.EFFECT and not self._doubt(mutant):
                self._unchecked.add(Gap(*_function_of(mutant), Topic.EFFECT, branches=subject.branches))

    def of(self, mutant: Mutant) -> Gap:
        subject, (path, contract, function) = subject_of(mutant), _function_of(mutant)
        topic, branches = subject.topic, subject.branches
        is_unreached = self._verdicts[mutant].status is Status.NO_COVERAGE and topic is not Topic.GUARD
        if is_unreached and (
            gap := self._unreached_around(Gap(path, contract, function, None, "", branches))
        ):
            return gap
        if doubt := self._doubt(mutant):
            return Gap(path, contract, "", Topic.EFFECT, doubt=doubt)
        if topic is Topic.BRANCH:
            # The test that takes a branch, or checks what it does, would also tell its condition apart.
            sides = [(*branches, Branch(subject.name, is_true)) for is_true in (True, False)]
            near = (
                Gap(path, contract, function, kind, "", side)
                for kind in (None, Topic.EFFECT)
                for side in sides
            )
            found = next((gap for gap in near if gap in self._unreached or gap in self._unchecked), None)
            if found:
                return self._unreached_around(found) or found
            return Gap(path, contract, function, topic, subject.name, branches)
        return Gap(
            path,
            contract,
            "" if topic in _BY_CONTRACT else function,
            topic,
            subject.name if topic in _BY_NAME else "",
            branches if topic is Topic.EFFECT else (),
        )

    def _unreached_around(self, place: Gap, depth: int = 8) -> Gap | None:
        """The widest stretch of unreached code there. A helper goes with the unreached call of it."""
        prefixes = (place._replace(branches=place.branches[:n]) for n in range(len(place.branches) + 1))
        gap = next((gap for gap in prefixes if gap in self._unreached), None)
        if gap and not gap.branches and depth and (caller := self._unreached[gap].caller):
            return (
                self._unreached_around(gap._replace(function=caller[0], branches=caller[1]), depth - 1) or gap
            )
        return gap

    def _doubt(self, mutant: Mutant) -> Doubt | None:
        subject, differs = subject_of(mutant), bool(self._verdicts[mutant].infects)
        if subject.doubt is Doubt.OVERFLOW:
            return None if differs else subject.doubt
        if subject.doubt is Doubt.TIE:  # only once tests have met the tie, and seen no difference
            return subject.doubt if differs and subject.topic in (Topic.BRANCH, Topic.EFFECT) else None
        return subject.doubt


def _is_refusal(subject: Subject) -> bool:
    """Whether it is in the `revert` of a check. That no test gets there is the check's own gap."""
    is_check = subject.topic in (Topic.CHECK, Topic.GUARD)
    return is_check and bool(subject.branches) and subject.branches[-1].condition == subject.name


def _telling(mutant: Mutant, verdict: Verdict, gap: Gap) -> tuple[object, ...]:
    """The plainest loss comes first, and then what can be explained best."""
    subject, is_unreached = subject_of(mutant), verdict.status is Status.NO_COVERAGE
    function = mutant.member.function
    is_elsewhere = function != gap.function if gap.function else function == gap.name
    is_typical = is_unreached == (gap.topic is None)
    return (
        not is_typical,
        is_elsewhere,
        subject.stake,
        not subject.removes,
        verdict.infects is None,
        mutant.span,
    )


def _worst_first(finding: Finding) -> tuple[object, ...]:
    gap, lead = finding.gap, finding.lead
    return (
        gap.doubt is not None,
        finding.stake,
        gap.topic is not Topic.GUARD,
        gap.topic is Topic.OVERFLOW,
        not (finding.is_removable or gap.topic is None),
        -len(finding.verdicts),
        (lead.source.path, lead.span),
    )
