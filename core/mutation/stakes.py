"""Guesses what some code puts at stake. A wrong guess moves a finding in the list, and changes no verdict."""

import re
from collections.abc import Iterator

from core.mutation.subject import Stake
from core.solidity.ast import Node
from core.solidity.effects import refusal_of

REENTRANCY_LOCK = re.compile(r"reentr|^(?:lock|mutex)$", re.IGNORECASE)
_PAUSE = re.compile(r"pause|frozen|shutdown", re.IGNORECASE)
_ACCESS_MODIFIER = re.compile(r"^only|auth|role|restricted|owner|admin|governan|initiali[sz]", re.IGNORECASE)
_ACCESS_CHECK = re.compile(
    r"has\w*Role|[aA]uthori[sz]|\bis(?:Owner|Admin)|\b_?only[A-Z]|[rR]ecover\w*\(|[sS]igner\b"
    r"|(?:check|require|assert|ensure|valid|verify|Valid)\w*(?:Role|Owner|Admin|Caller|Sender|Access|Sig)"
)
_CHANGES_ACCESS = re.compile(
    r"(?:grant|revoke|set|setup)Role|[oO]wnership\(|_disableInitializers|_spendAllowance|TYPE_?HASH|[dD]omainSeparator"
    r"|[rR]ecover\(|^(?:delete )?\w*(?:[oO]wner|[aA]dmin|[gG]overn(?:or|ance))\s*(?:=[^=]|;|$)"
)
_MOVES_VALUE = re.compile(
    r"\{\s*value\s*:|\b_?(?:safe|force)?(?:[tT]ransfer(?:From|ETH|Native)?|send(?:Value)?|[mM]int|[bB]urn(?:From)?"
    r"|[aA]pprove|withdraw\w*|selfdestruct)\("
)
_SOLVENCY = re.compile(r"health|solven|collaterali[sz]|invariant", re.IGNORECASE)
_SUCCEEDED = re.compile(r"!?\(?_?(?:success|ok|sent)\w*\)?", re.IGNORECASE)
_SENDERS = ("msg.sender", "_msgSender()", "tx.origin")
_MAX_DEPTH = 2  # of calls within the file


def of_text(text: str) -> Stake:
    """For code that has no AST."""
    if _ACCESS_CHECK.search(text) or _CHANGES_ACCESS.search(text) or re.search(r"msg\.sender\s*[!=]=", text):
        return Stake.ACCESS
    return Stake.VALUE if _MOVES_VALUE.search(text) else Stake.ACCOUNTING


def of_modifier(name: str, definition: Node | None) -> Stake:
    if _PAUSE.search(name):
        return Stake.PAUSING
    stakes = [of_check(check) for check in _checks_in(definition)] if definition else []
    is_access = Stake.ACCESS in stakes or _ACCESS_MODIFIER.search(name)
    return Stake.ACCESS if is_access else min(stakes, default=Stake.BOUNDS)


def of_check(check: Node, depth: int = 0) -> Stake:
    """`check` is a condition, or a call of a function that only checks."""
    if _MOVES_VALUE.search(check.text) or _SUCCEEDED.fullmatch(check.text):
        return Stake.VALUE
    if _ACCESS_CHECK.search(check.text) or any(map(_identifies_the_sender, check.walk())):
        return Stake.ACCESS
    if _PAUSE.search(check.text):
        return Stake.PAUSING
    callee = check["expression"].declaration if check.kind == "FunctionCall" and depth < _MAX_DEPTH else None
    inner = [of_check(inside, depth + 1) for inside in _checks_in(callee)] if callee else []
    return min([Stake.ACCOUNTING if _SOLVENCY.search(check.text) else Stake.BOUNDS, *inner])


def of_effect(statement: Node) -> Stake:
    if _CHANGES_ACCESS.search(statement.text):
        return Stake.ACCESS
    return Stake.VALUE if _moves_value(statement, 0) else Stake.ACCOUNTING


def _moves_value(code: Node, depth: int) -> bool:
    callees = (node["expression"].declaration for node in code.walk() if node.kind == "FunctionCall")
    bodies = (body for callee in callees if callee and (body := callee.child("body")))
    return bool(_MOVES_VALUE.search(code.text)) or (
        depth < _MAX_DEPTH and any(_moves_value(body, depth + 1) for body in bodies)
    )


def _checks_in(function: Node) -> Iterator[Node]:
    return filter(None, map(refusal_of, function.walk()))


def _identifies_the_sender(node: Node) -> bool:
    """As in `msg.sender == owner` and `isMinter[msg.sender]`, but not in `balance[msg.sender] > 0`."""
    if node.kind not in ("MemberAccess", "FunctionCall") or node.text not in _SENDERS or not node.parent:
        return False
    user = node.parent
    while user.parent and user.role in ("baseExpression", "expression") and user.parent.type:
        user = user.parent
    return user.type == "bool"
