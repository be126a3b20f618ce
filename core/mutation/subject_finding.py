"""Works out a mutant's subject from the statement around it."""

from collections.abc import Iterator
from dataclasses import replace

from core.mutation import stakes
from core.mutation.operators.base import Change, Operator
from core.mutation.subject import Branch, Doubt, Stake, Subject, Topic, code
from core.solidity.ast import Node, Tree
from core.solidity.effects import (
    always_leaves,
    always_reverts,
    changes_nothing,
    refusal_of,
    root_variable,
    written_by,
)
from core.solidity.source import Span
from core.support.grouping import grouped

_HOLDERS = ("ModifierInvocation", "InheritanceSpecifier", "InlineAssembly")
_STATEMENT_ROLES = ("statements", "trueBody", "falseBody", "body", "nodes")
_AT_STAKE = {
    Topic.SIGNATURE: Stake.ACCESS,
    Topic.REENTRY: Stake.VALUE,
    Topic.TRANSFER: Stake.VALUE,
    Topic.OVERFLOW: Stake.ACCOUNTING,
}


class SubjectFinder:
    def __init__(self, tree: Tree) -> None:
        names = (node for node in tree.nodes if node.kind == "Identifier")
        self._uses = grouped(names, lambda name: name.raw.get("referencedDeclaration"))
        self._of_statement: dict[Span, Subject] = {}

    def find(self, operator: Operator, change: Change) -> Subject:
        node = change.parts[0][0]
        # Of two swapped statements, a check or an event says the most about what is missing.
        subjects = [self._subject_at(part) for part, _ in change.parts]
        subject = next((found for found in subjects if found.topic is not Topic.EFFECT), subjects[0])
        removes = operator.removes or (
            change.edits[0].text in ("true", "false") and _is_whole_condition(node)
        )
        if operator.topic and subject.topic is not Topic.EVENT:
            subject = Subject(operator.topic, _AT_STAKE[operator.topic], change.about)
        elif _is_error_data(node):
            subject, removes = replace(subject, stake=Stake.EVENTS), False
        # Removing a local's new value, or a loop's step, does not remove what that feeds.
        removes &= self._local_set_by(_statement_of(node)) is None and not _starts_or_steps_loop(node)
        doubt = change.doubt if subject.topic is Topic.EFFECT or change.doubt is not Doubt.ORDER else None
        return replace(
            subject,
            branches=tuple(_branches_to(node)),
            removes=removes,
            differs_if=change.harmless_if.unless if change.harmless_if else "",
            doubt=doubt or subject.doubt,
            caller=self._caller_of(node),
        )

    def _subject_at(self, node: Node) -> Subject:
        statement = _statement_of(node)
        if statement.span not in self._of_statement:
            # This stands in while a local's uses are followed, in case they lead back here.
            own = self._of_statement[statement.span] = _plain_effect(statement)
            self._of_statement[statement.span] = self._find_subject(statement, own)
        return self._of_statement[statement.span]

    def _find_subject(self, statement: Node, own: Subject) -> Subject:
        if statement.kind == "ModifierInvocation" and statement.raw.get("kind") != "baseConstructorSpecifier":
            return _guard(statement["modifierName"].name, statement["modifierName"].declaration)
        if modifier := statement.enclosing("ModifierDefinition"):
            return _guard(modifier.name, modifier)
        if statement.kind == "VariableDeclaration" and statement.raw["constant"]:
            is_unused = (
                statement.raw["visibility"] == "private" and statement.source.names[statement.name] == 1
            )
            doubt = Doubt.UNUSED if is_unused else None
            return Subject(Topic.CONSTANT, Stake.ACCOUNTING, statement.name, doubt=doubt)
        if check := refusal_of(statement):
            stake = stakes.of_check(check)
            if check.parent_kind == "ExpressionStatement":
                return Subject(Topic.GUARD, stake, check["expression"].name)
            return Subject(Topic.GUARD if stake <= Stake.PAUSING else Topic.CHECK, stake, _text(check))
        if statement.kind == "IfStatement":
            stake = min(Stake.ACCOUNTING, stakes.of_check(statement["condition"]))
            return Subject(Topic.BRANCH, stake, _text(statement["condition"]))
        if statement.kind == "EmitStatement":
            return Subject(Topic.EVENT, Stake.EVENTS, statement["eventCall"]["expression"].name)
        # A local matters for what it is used in.
        local = self._local_set_by(statement)
        uses = self._uses.get(local.raw["id"], ()) if local else ()
        fed = [self._subject_at(use) for use in uses if use.span.start >= statement.span.end]
        best = min(fed, key=lambda found: (found.topic is not Topic.EFFECT, found.stake), default=own)
        value = statement.child("initialValue")
        return own if own.stake < Stake.ACCOUNTING or (value and not changes_nothing(value)) else best

    def _local_set_by(self, statement: Node) -> Node | None:
        if statement.kind == "VariableDeclarationStatement":
            return next(iter(statement.children("declarations")), None)
        target = _target_of(statement)
        variable = target and root_variable(target).declaration
        is_local = (
            variable and variable.role == "declarations" and variable.raw["storageLocation"] != "storage"
        )
        return variable if is_local else None

    def _caller_of(self, node: Node) -> tuple[str, tuple[Branch, ...]] | None:
        function = node.enclosing("FunctionDefinition")
        if function and function.raw["visibility"] in ("internal", "private"):
            for use in self._uses.get(function.raw["id"], ()):
                if (caller := use.enclosing("FunctionDefinition")) and caller.span != function.span:
                    return caller.name or caller.raw["kind"], tuple(_branches_to(use))
        return None


def _statement_of(node: Node) -> Node:
    """A `revert` counts as part of the `if` that leads to it, and a loop's header as part of the loop."""
    statement = node.enclosing(*_HOLDERS) or next(n for n in node.lineage() if n.role in _STATEMENT_ROLES)
    body = statement.parent if statement.parent and statement.role == "statements" else statement
    is_refusal = body.role in ("trueBody", "falseBody") and always_reverts(body)
    return body.parent if is_refusal and body.parent else statement


def _text(node: Node) -> str:
    return " ".join(node.text.split())


def _guard(name: str, definition: Node | None) -> Subject:
    if stakes.REENTRANCY_LOCK.search(name):
        return Subject(Topic.REENTRY, Stake.VALUE, name)
    return Subject(Topic.GUARD, stakes.of_modifier(name, definition), name)


def _plain_effect(statement: Node) -> Subject:
    is_loop = statement.child("condition") is not None
    return Subject(
        Topic.EFFECT, Stake.ACCOUNTING if is_loop else stakes.of_effect(statement), _effect_of(statement)
    )


def _effect_of(statement: Node) -> str:
    target = _target_of(statement)
    call = next(filter(None, map(statement.child, ("expression", "initialValue", "externalCall"))), None)
    variable = target and root_variable(target).declaration
    is_result = variable and variable.parent and variable.parent.role == "returnParameters"
    if statement.kind == "Return" or is_result:
        return "its result"
    if target and target.kind != "TupleExpression":
        field = f".{target.name}" if target.kind == "MemberAccess" else ""
        return f"the write to {code((root_variable(target).name or '…') + field)}"
    if call and call.kind == "FunctionCall" and call.raw["kind"] == "functionCall":
        callee = call["expression"]
        callee = callee["expression"] if callee.kind == "FunctionCallOptions" else callee
        return f"the call of {code(callee.text)}"
    if variables := statement.children("declarations") or [statement] * (
        statement.kind == "VariableDeclaration"
    ):
        return f"the value of {code(variables[0].name)}"
    if statement.kind == "InlineAssembly":
        return "its assembly"
    return (
        "its loop"
        if statement.child("body") or statement.kind in ("Break", "Continue")
        else code(statement.text)
    )


def _target_of(statement: Node) -> Node | None:
    return written_by(statement["expression"]) if statement.kind == "ExpressionStatement" else None


def _branches_to(node: Node) -> Iterator[Branch]:
    """What follows an `if` that returns counts as its other branch."""
    for part in reversed(list(node.lineage())):
        if part.parent and part.role in ("trueBody", "falseBody"):
            yield Branch(_text(part.parent["condition"]), part.role == "trueBody")
        elif part.parent and part.role == "statements":
            for earlier in part.parent.children("statements"):
                is_exit = earlier.kind == "IfStatement" and always_leaves(earlier["trueBody"])
                if earlier.span < part.span and is_exit and not always_reverts(earlier["trueBody"]):
                    yield Branch(_text(earlier["condition"]), False)


def _is_whole_condition(node: Node) -> bool:
    check = refusal_of(_statement_of(node))
    return (
        check.span == node.span if check else node.role == "condition" and node.parent_kind == "IfStatement"
    )


def _is_error_data(node: Node) -> bool:
    revert = node.enclosing("RevertStatement")
    return revert is not None and revert.span != node.span


def _starts_or_steps_loop(node: Node) -> bool:
    return any(part.role in ("loopExpression", "initializationExpression") for part in node.lineage())
