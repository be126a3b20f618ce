"""Applies operators to a typed AST, and keeps each distinct program once."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from core.mutation.mutant import Member, Mutant, plain_signature
from core.mutation.operators.base import Change, Operator
from core.mutation.schemata.slot_finding import slot_for
from core.mutation.subject import Subject
from core.mutation.subject_finding import SubjectFinder
from core.solidity.ast import Node, Tree
from core.solidity.source import Source, Span, tokens
from core.support.grouping import grouped


def candidates(tree: Tree, operators: Sequence[Operator]) -> list[Mutant]:
    """Mutants in source order. Nearly all compile; `validation` removes the rest."""
    by_kind = grouped(tree.nodes, lambda node: node.kind)
    seen: set[tuple[Span, bytes]] = set()
    repeats: Counter[str] = Counter()
    mutants, subjects = [], SubjectFinder(tree)
    for operator in operators:
        for node in (node for kind in operator.kinds for node in by_kind.get(kind, ())):
            for change in operator.suggest(node):
                member = member_of(node)
                # Counted before duplicates go, so that an id does not depend on the other operators.
                identity = _identity(tree.source, member, operator, change)
                repeats[identity] += 1
                programs = list(_programs(tree.source, change))
                if all(text != tokens(tree.source[span]) for span, text in programs) and seen.isdisjoint(
                    programs
                ):
                    seen.update(programs)
                    digest = hashlib.sha256(f"{identity}\0{repeats[identity]}".encode()).hexdigest()
                    mutants.append(
                        _mutant(digest[:10], operator, change, member, subjects.find(operator, change))
                    )
    return sorted(mutants, key=lambda mutant: mutant.span.start)


def member_of(node: Node) -> Member:
    contract = node.enclosing("ContractDefinition")
    member = next(n for n in node.lineage() if n.parent_kind in ("ContractDefinition", "SourceUnit"))
    contract_name = contract.name if contract else ""
    body = member.child("body")
    function = (member.name or member.raw["kind"]) if body or member.kind == "VariableDeclaration" else ""
    is_hidden_constant = bool(member.raw.get("constant")) and member.raw["visibility"] != "public"
    listed = member.child("parameters")
    types = ",".join(parameter.type for parameter in listed.children("parameters")) if listed else ""
    return Member(
        contract_name,
        function,
        member.span,
        body.span if body else None,
        is_hidden_constant,
        plain_signature(f"{function}({types})") if body else "",
        member.raw.get("functionSelector", ""),
    )


def _identity(source: Source, member: Member, operator: Operator, change: Change) -> str:
    """What a mutant is, free of line numbers and layout, so that edits elsewhere leave its id alone."""
    texts = (tokens(text).decode(errors="replace") for e in change.edits for text in (source[e.span], e.text))
    return "\0".join((source.path, member.contract, member.function, operator.name, *texts))


def _programs(source: Source, change: Change) -> Iterator[tuple[Span, bytes]]:
    """Each spelling of the change, over its whole lines, so that edits of nested nodes can be compared."""
    spelling: Change | None = change
    while spelling:
        lines = Span(spelling.edits[0].span.start, spelling.edits[-1].span.end)
        lines = source.whole_lines(lines)
        yield lines, tokens(source.edited(spelling.edits, lines))
        spelling = spelling.same_as


def _mutant(mutant_id: str, operator: Operator, change: Change, member: Member, subject: Subject) -> Mutant:
    slots = tuple(filter(None, (slot_for(node, edit.span) for node, edit in change.parts)))
    if len(slots) < len(change.parts):
        slots = ()
    return Mutant(
        mutant_id,
        operator.name,
        change.parts[0][0].source,
        change.edits,
        member,
        slots,
        change.only_logs,
        any(_steers_loop(node) for node, _ in change.parts),
        change.harmless_if,
        subject,
    )


def _steers_loop(node: Node) -> bool:
    """Whether it is in a loop's step or condition, or anywhere in a loop that has no step."""
    for part in node.lineage():
        loop = part.parent
        if loop and loop.kind in ("ForStatement", "WhileStatement", "DoWhileStatement", "YulForLoop"):
            has_step = loop.child("loopExpression") or loop.raw.get("post", {}).get("statements")
            if part.role != "body" or not has_step:
                return True
    return False
