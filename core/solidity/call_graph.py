"""Follows an outline's calls, to find all that some code could run.

A call that is resolved at run time has a key: a selector, or the name of a virtual function. It can land
on any declaration that answers that key in a contract that has been created.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from core.solidity.observations import Observation
from core.solidity.outline import Contract, Declaration, NodeId, Outline, Place, read_outline
from core.solidity.solc import OLDEST, Compilation
from core.solidity.source import Source
from core.support.grouping import grouped

ANY_FUNCTION = "any"  # every function that can be called from outside answers it
_FALLBACK = "fallback"
AT_DEPLOYMENT = ("constructor", "variable", "immutable", "base")
_ONLY_IF_NAMED = ("function", "modifier", "constant")  # solc leaves out the others, unless they are public


class Closure(NamedTuple):
    """All that can run from some starting points, and the contracts that it creates."""

    declarations: frozenset[Declaration]
    created: frozenset[Contract]

    @property
    def places(self) -> frozenset[Place]:
        return frozenset(declaration.place for declaration in self.declarations)


class CallGraph:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.at: Mapping[Place, Sequence[Declaration]] = grouped(
            outline.declarations.values(), lambda d: d.place
        )
        self._answering: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in outline.declarations.values():
            for key in _answers(declaration):
                self._answering[key].append(declaration)
        self._edges = cache(self._find_edges)

    def members(self, contract: Contract) -> Iterator[Declaration]:
        """Its own and its bases', each before those that it overrides."""
        return (member for base in contract.bases for member in self.outline.contracts[base].members)

    def is_implemented(self, selector: str) -> bool:
        return bool(self._answering.get(selector))

    def follow(
        self,
        roots: Iterable[Declaration] = (),
        *,
        create: Iterable[Contract] = (),
        existing: Iterable[Contract] = (),
        keys: Iterable[str] = (),
        never_called: Collection[Declaration] = (),
    ) -> Closure:
        """What can run, from these roots and calls. `existing` contracts can be called from the start.

        A call of ANY_FUNCTION passes over those that are `never_called`.
        """
        reached: set[Declaration] = set()
        created: set[Contract] = set()
        live = {base for contract in existing for base in contract.bases}
        called: set[str] = set()
        waiting: dict[NodeId | None, list[Declaration]] = defaultdict(list)  # called, but not yet created
        pending, new_contracts, new_keys = list(roots), list(create), list(keys)
        while pending or new_contracts or new_keys:
            if pending:
                if (declaration := pending.pop()) not in reached:
                    reached.add(declaration)
                    references, creates, calls = self._edges(declaration)
                    pending += references
                    new_contracts += creates
                    new_keys += calls
            elif new_contracts:
                if (contract := new_contracts.pop()) not in created:
                    created.add(contract)
                    live.update(contract.bases)
                    pending += self.deployment_of(contract)
                    pending += (member for base in contract.bases for member in waiting.pop(base, ()))
            elif (key := new_keys.pop()) not in called:
                called.add(key)
                for member in self._answering.get(key, ()):
                    if not (key == ANY_FUNCTION and member in never_called):
                        (pending if member.contract in live else waiting[member.contract]).append(member)
        return Closure(frozenset(reached), frozenset(created))

    def deployment_of(self, contract: Contract) -> list[Declaration]:
        return [member for member in self.members(contract) if member.kind in AT_DEPLOYMENT]

    def gas_limited_calls(self, declaration: Declaration) -> Iterator[str]:
        """The keys of the calls that it makes with a fixed amount of gas."""
        for call in declaration.external_calls:
            if call.is_gas_limited:
                yield from (self._selector(call.function) or ANY_FUNCTION, _FALLBACK)
        for unnamed in declaration.low_level_calls:
            if unnamed.is_gas_limited:
                yield ANY_FUNCTION if unnamed.has_data else _FALLBACK

    @cached_property
    def run_by_constructors_with_immutables(self) -> Mapping[Place, set[str]]:
        """The optimiser rejects such a contract if it sees that deploying it always reverts.

        Each place comes with the files of the contracts that run it.
        """
        files: dict[Place, set[str]] = {}
        for contract in self.outline.contracts.values():
            if contract.is_deployable and any(
                member.kind == "immutable" for member in self.members(contract)
            ):
                for declaration in self._inlined(contract):
                    files.setdefault(declaration.place, set()).add(contract.path)
        return files

    def observing(self, observation: Observation) -> frozenset[Place]:
        return frozenset(d.place for d in self.outline.declarations.values() if observation in d.observes)

    def checking_modifiers(self) -> frozenset[str]:
        """The names under which every modifier does nothing but check."""
        modifiers = [found for found in self.outline.declarations.values() if found.kind == "modifier"]
        return frozenset(m.name for m in modifiers) - {m.name for m in modifiers if not m.only_checks}

    def called_internally_from(self, is_chosen: Callable[[str], bool]) -> frozenset[Place]:
        """What the code in the chosen files runs as part of itself, and not by calling another contract."""
        return self._with_internal_calls(
            found for found in self.outline.declarations.values() if is_chosen(found.place.path)
        )

    def compiled_into(self, contracts: Iterable[Contract]) -> frozenset[Place]:
        """Their own code, without that of the contracts that they create."""
        members = (member for contract in contracts for member in self.members(contract))
        return self._with_internal_calls(m for m in members if m.selector or m.kind not in _ONLY_IF_NAMED)

    def users_of(self, constant: Declaration) -> set[Declaration]:
        """The declarations that name a constant, or another that is made from it."""
        users: set[Declaration] = set()
        constants = {constant}
        while constants:
            fresh = {
                declaration
                for declaration in self.outline.declarations.values()
                if declaration not in users and not constants.isdisjoint(self._edges(declaration)[0])
            }
            users |= fresh
            constants = {declaration for declaration in fresh if declaration.kind == "constant"}
        return users

    def _with_internal_calls(self, roots: Iterable[Declaration]) -> frozenset[Place]:
        reached: set[Declaration] = set()
        pending = list(roots)
        while pending:
            if (declaration := pending.pop()) not in reached:
                reached.add(declaration)
                pending += self._edges(declaration)[0]
                pending += self._answering[_virtual(declaration)] if declaration.is_virtual else ()
        return frozenset(declaration.place for declaration in reached)

    def _inlined(self, contract: Contract) -> set[Declaration]:
        """What a contract's deployment runs as part of its own code, and not by calling another."""
        reached: set[Declaration] = set()
        pending = self.deployment_of(contract)
        while pending:
            if (declaration := pending.pop()) not in reached:
                reached.add(declaration)
                pending += self._edges(declaration)[0]
                if declaration.is_virtual:
                    pending += (
                        m for m in self._answering[_virtual(declaration)] if m.contract in contract.bases
                    )
        return reached

    def _find_edges(self, declaration: Declaration) -> tuple[list[Declaration], list[Contract], set[str]]:
        known = self.outline.declarations  # which has no locals
        references = [known[name] for name in declaration.references if name in known]
        keys = {_virtual(target) for target in references if target.is_virtual}
        keys |= declaration.selectors | {self._selector(call.function) for call in declaration.external_calls}
        if declaration.external_calls or declaration.low_level_calls:
            keys.add(_FALLBACK)
        return references, [self.outline.contracts[name] for name in declaration.creates], keys

    def _selector(self, function: NodeId) -> str:
        declaration = self.outline.declarations.get(function)
        return declaration.selector if declaration else ""


def read_call_graph(
    builds: Iterable[tuple[Compilation, Sequence[str]]], read: Callable[[str], Source]
) -> CallGraph:
    """Each build is a compiler with solc's names for its files."""
    # An older compiler's AST lacks too much. What it builds is like any other foreign bytecode.
    readable = ((compilation, units) for compilation, units in builds if compilation.solc.version >= OLDEST)
    trees = (compilation.parse_each({unit: read(unit) for unit in units}) for compilation, units in readable)
    return CallGraph(read_outline(trees))


def _answers(declaration: Declaration) -> Iterator[str]:
    if declaration.is_virtual:
        yield _virtual(declaration)
    if declaration.kind in ("receive", "fallback"):
        yield from (_FALLBACK, ANY_FUNCTION)
    elif declaration.selector and (declaration.body or declaration.kind != "function"):
        yield from (declaration.selector, ANY_FUNCTION)


def _virtual(declaration: Declaration) -> str:
    # Not by what it overrides: `super.f()` can land in a base that has no ancestor in common with the caller.
    return f"{declaration.name}/{declaration.parameter_count}"


def imported_by(imports: Mapping[str, Iterable[str]], paths: Iterable[str]) -> frozenset[str]:
    """The files, with all that they import, directly or not."""
    found: set[str] = set()
    pending = list(paths)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += imports.get(path, ())
    return frozenset(found)
