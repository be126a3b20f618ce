"""A finding in words. Code stands between backticks, and there are no others."""

from collections.abc import Iterable, Sequence

from core.campaign.trial import TestId
from core.campaign.verdict import Status, Verdict
from core.mutation.mutant import Mutant
from core.mutation.operators import arithmetic
from core.mutation.subject import Doubt, Stake, Topic, code
from core.report.findings import Finding, subject_of

_MOST_NAMES = 4
_STAKES = {
    Stake.ACCESS: "access control",
    Stake.PAUSING: "pausing",
    Stake.VALUE: "value leaving",
    Stake.ACCOUNTING: "accounting",
    Stake.BOUNDS: "bounds",
    Stake.EVENTS: "events and errors",
}
_DOUBTS = {
    Doubt.OVERFLOW: "In {functions}, `unchecked` matters only on an overflow, which takes unusual values.",
    Doubt.ORDER: "In {functions}, two statements' order matters only if a call sees the other's effect.",
    Doubt.LOCKED: "In {functions}, a write can follow a call, but a lock keeps callers from re-entering.",
    Doubt.COUNTER: "In {functions}, a loop that counts up by one can end on `!=` as well as on `<`.",
    Doubt.SHORTCUT: "In {functions}, a shortcut may only save gas.",
    Doubt.TIE: "In {functions}, tests meet a comparison's tie, and either branch does for them.",
    Doubt.UNUSED: "Nothing uses {functions}.",
}


def label(finding: Finding) -> str:
    return "likely equivalent" if finding.gap.doubt else _STAKES[finding.stake]


def title(finding: Finding) -> str:
    """Its contract and function."""
    first, *others = _functions(finding) or [finding.gap.name]
    name = ".".join(filter(None, (finding.gap.contract, first)))
    return f"{name} and {len(others)} more" if others else name


def what_is_untested(finding: Finding) -> str:
    gap, subjects = finding.gap, [subject_of(mutant) for mutant in finding.verdicts]
    functions, name = _listed(map(code, _functions(finding) or [gap.contract])), code(gap.name)
    function = code(gap.function or gap.contract)
    removable = [subject.name for subject in subjects if subject.removes and subject.topic is gap.topic]
    names = [subject.name for subject in subjects if subject.topic is gap.topic]
    when = "".join(f" when {code(b.condition)} is {str(b.is_true).lower()}" for b in gap.branches[-1:])
    if gap.doubt:
        return _DOUBTS[gap.doubt].format(functions=functions)
    match gap.topic:
        case None if finding.is_whole_function or when:
            return f"No test runs {function}{when}."
        case None:
            return f"No test gets to the end of {function}."
        case Topic.GUARD if not _functions(finding):
            return f"Not every case of {name} is tested."
        case Topic.GUARD if removable:
            return f"Nothing tests that {name} guards {functions}."
        case Topic.CHECK if removable:
            return f"Nothing tests the check {name} in {function}."
        case Topic.GUARD | Topic.CHECK | Topic.BRANCH if finding.stake is Stake.EVENTS:
            return f"No test checks the arguments of the error for {name} in {functions}."
        case Topic.GUARD | Topic.CHECK | Topic.BRANCH:
            return f"Not every case of {name} in {functions} is tested."
        case Topic.EFFECT if removable:
            return f"In {function}, nothing tests {_listed(removable, 'or')}{when}."
        case Topic.EFFECT if finding.lead.operator in (
            arithmetic.rounding.name,
            arithmetic.divide_first.name,
        ):
            return f"In {function}, no test pins down the rounding in {_listed(names, 'or')}{when}."
        case Topic.EFFECT:
            return f"In {function}, no test pins down {_listed(names, 'or')}{when}."
        case Topic.EVENT if removable:
            return f"No test expects {function} to emit {_listed(map(code, removable), 'or')}."
        case Topic.EVENT:
            return f"No test pins down what {function} logs in {_listed(map(code, names), 'or')}, or when."
        case Topic.CONSTANT:
            return f"No test depends on the exact value of {function}."
        case Topic.REENTRY:
            return f"No test calls back into the contract during {functions}."
        case Topic.TRANSFER:
            return f"No test has a transfer report a failure in {functions}."
        case Topic.OVERFLOW:
            return f"No test expects an overflow or underflow to revert in {functions}."
        case Topic.SIGNATURE:
            return f"No test shows that a signature binds {_listed(map(code, names), 'or')} in {function}."
        case Topic.PATCH:
            return f"No test notices the patch {name}."


def why_it_survived(mutant: Mutant, verdict: Verdict) -> str:
    differs_if = subject_of(mutant).differs_if
    if verdict.status is Status.NO_COVERAGE:
        return "No test reaches this code."
    if not verdict.reached_by:
        return "Every test passes with this change."
    if verdict.infects is None:
        # A changed check may never differ. Any other change nearly always does.
        is_effect = subject_of(mutant).topic in (Topic.EFFECT, Topic.EVENT, Topic.CONSTANT, Topic.SIGNATURE)
        ending = "nothing checks the result" if is_effect else "no test tells it from the original"
        return f"It is reached by {_tests(verdict.reached_by)}, and {ending}."
    if verdict.infects:
        return f"It differs in {_tests(verdict.infects)}, and nothing checks the result."
    hint = f" It would if {differs_if}." if differs_if else ""
    return f"It is reached by {_tests(verdict.reached_by)}, but never differs.{hint}"


def change(mutant: Mutant) -> str:
    after = code(mutant.replacement) if mutant.replacement.strip() else "nothing"
    return f"{code(mutant.original)} becomes {after}."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def count_by_label(findings: Sequence[Finding]) -> str:
    labels = list(map(label, findings))
    return ", ".join(f"{labels.count(name)} {name}" for name in dict.fromkeys(labels))


def pieces(sentence: str) -> Iterable[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is code."""
    return ((text, bool(index % 2)) for index, text in enumerate(sentence.split("`")))


def _functions(finding: Finding) -> list[str]:
    """Without a modifier that the finding is about."""
    return [name for name in finding.functions if finding.gap.function or name != finding.gap.name]


def _tests(tests: Sequence[TestId]) -> str:
    first = code(tests[0].without_parameters.name or tests[0].file)
    return f"{first} and {count(len(tests) - 1, 'other test')}" if tests[1:] else first


def _listed(names: Iterable[str], conjunction: str = "and") -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMES + 1:
        distinct[_MOST_NAMES:] = [f"{len(distinct) - _MOST_NAMES} more"]
    return f" {conjunction} ".join(filter(None, (", ".join(distinct[:-1]), distinct[-1])))
