"""Tells which of a declaration's calls are cheatcodes, and what they can do."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from core.mutation.schemata.switch import CHEATCODE_ADDRESS
from core.solidity.call_graph import CallGraph
from core.solidity.outline import Declaration, Origin
from integrations.solidity_tests.cheatcodes import Effect, effect_of, is_cheatcode_name

_SPELLINGS = {"hevm cheat code", CHEATCODE_ADDRESS.lower(), str(int(CHEATCODE_ADDRESS, 16))}


class CheatcodeUse(NamedTuple):
    """What the cheatcodes in one declaration can do."""

    effects: Effect
    variables: frozenset[str]  # those that it reads by name
    names: frozenset[str]  # of the cheatcodes; an empty one if a name is not known


class CheatcodeCalls:
    """A call is a cheatcode if it goes to the cheatcode address, or through an interface that does.

    The address can also come as an argument. So a call counts too if it has a cheatcode's name, and no
    contract has such a function.
    """

    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph
        self._declarations, contracts = graph.outline.declarations, graph.outline.contracts
        conversions = (
            found for declaration in self._declarations.values() for found in declaration.conversions
        )
        self._interfaces = {
            base for to, origin in conversions if self._is_the_address(origin) for base in contracts[to].bases
        }
        self._names = {
            member.selector: member.name for known in self._interfaces for member in contracts[known].members
        }
        # forge-gas-snapshot, which the snapshot cheatcodes replaced. Like them, it checks only when told to.
        self.snapshot_library = frozenset(
            member
            for contract in contracts.values()
            if contract.name == "GasSnapshot"
            and any("FORGE_SNAPSHOT_CHECK" in self._calls_in(member).variables for member in contract.members)
            for member in contract.members
        )
        self.of = cache(self._use_in)

    def _use_in(self, declaration: Declaration) -> CheatcodeUse:
        effects, variables, names = self._calls_in(declaration)
        if declaration in self.snapshot_library:
            effects &= ~Effect.MEASURES_GAS
            if declaration.name.startswith("snap"):
                effects |= Effect.SNAPSHOTS_GAS
            elif declaration.name == "setCheckMode":
                effects |= Effect.MEASURES_GAS
            elif declaration.name == "_mkdirp":  # the only program that it runs
                effects = Effect.WRITES_FILES
        # forge-std reads them only to find the slot that a getter returns.
        owner = self._graph.outline.contracts.get(declaration.contract or -1)
        if owner and owner.name in ("stdStorage", "stdStorageSafe"):
            effects &= ~Effect.RECORDS_READS
        return CheatcodeUse(effects, variables, names)

    def _calls_in(self, declaration: Declaration) -> CheatcodeUse:
        effects, variables, names = Effect.NONE, set(), set()
        for call in declaration.external_calls:
            function = self._declarations.get(call.function)
            if function and (
                function.contract in self._interfaces or self._could_be(function.name, function.selector)
            ):
                names.add(function.name)
                effect = effect_of(function.name)
                if Effect.SNAPSHOTS_GAS in effect and call.is_result_used:
                    effect |= Effect.MEASURES_GAS
                if effect == Effect.READS_VARIABLE:
                    variable = self._text(call.first_argument)
                    variables.update([variable] if variable else [])
                    effect = effect if variable else Effect.READS_ENVIRONMENT
                effects |= effect
        for name in self._low_level(declaration):
            names.add(name)
            effect = effect_of(name)
            # Their arguments and results are hidden in bytes.
            effects |= effect | (Effect.READS_ENVIRONMENT if Effect.READS_VARIABLE in effect else Effect.NONE)
            effects |= Effect.MEASURES_GAS if Effect.SNAPSHOTS_GAS in effect else Effect.NONE
        return CheatcodeUse(effects, frozenset(variables), frozenset(names))

    def _low_level(self, declaration: Declaration) -> Iterator[str]:
        spelt = {
            signature.partition("(")[0]: selector for signature, selector in declaration.signatures.items()
        }
        yield from (name for name, selector in spelt.items() if self._could_be(name, selector))
        if any(self._is_the_address(call.target) for call in declaration.low_level_calls):
            names = {*spelt, *(self._names[found] for found in declaration.selectors & self._names.keys())}
            yield from names
            encoded = (call.function for call in declaration.external_calls if not call.is_called)
            if not (names or any(map(self._is_of_an_interface, encoded))):
                yield ""

    def _is_of_an_interface(self, function: int) -> bool:
        return function in self._declarations and self._declarations[function].contract in self._interfaces

    def _could_be(self, name: str, selector: str) -> bool:
        return is_cheatcode_name(name) and not self._graph.is_implemented(selector)

    def _is_the_address(self, origin: Origin, depth: int = 8) -> bool:
        if any(literal.lower() in _SPELLINGS for literal in origin.literals):
            return True
        return depth > 0 and any(self._is_the_address(value, depth - 1) for _, value in self._values(origin))

    def _text(self, origin: Origin | None) -> str | None:
        """A string's value, if it is a literal or a constant."""
        if origin is None or not origin.is_plain:
            return None
        constants = [value for variable, value in self._values(origin) if variable.kind == "constant"]
        return self._text(constants[0]) if constants else next(iter(origin.literals), None)

    def _values(self, origin: Origin) -> Iterator[tuple[Declaration, Origin]]:
        for variable in map(self._declarations.get, origin.variables):
            if variable and variable.value:
                yield variable, variable.value
