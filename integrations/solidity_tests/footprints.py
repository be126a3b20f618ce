"""Works out from the call graph what a Solidity test could run, and what it could do besides."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from core.campaign.tool import Footprint
from core.solidity.call_graph import ANY_FUNCTION, AT_DEPLOYMENT, CallGraph, Closure, imported_by
from core.solidity.observations import Observation
from core.solidity.outline import Contract, Declaration, Place
from core.support.grouping import grouped
from integrations.solidity_tests.cheatcode_calls import CheatcodeCalls
from integrations.solidity_tests.cheatcodes import EVERY_EFFECT, Effect

INVARIANT_PREFIXES = ("invariant", "statefulFuzz")
TEST_PREFIXES = ("test", "table", *INVARIANT_PREFIXES)
_FOR_INVARIANTS = ("afterInvariant", "target", "exclude")
_UNREPEATABLE = Effect.RUNS_PROGRAMS | Effect.USES_NETWORK | Effect.READS_CLOCK
# Not a program: most give one answer to each question, and a mutant asks the same until it differs.
_VARYING = Effect.USES_NETWORK | Effect.READS_CLOCK | Effect.IS_RANDOM
# Through these, another test or an earlier run can change the outcome.
_OUTSIDE = _UNREPEATABLE | Effect.READS_FILES | Effect.WRITES_FILES | Effect.SETS_VARIABLE
_OF_GAS = Observation.MEASURES_GAS | Observation.CHECKS_GAS
_OF_CODE_SIZE = Observation.MEASURES_CODE | Observation.BOUNDS_CODE | Observation.RECORDS_CODE


@dataclass(frozen=True)
class SolidityFootprint(Footprint):
    """With the details that only forge and Hardhat need."""

    effects: Effect
    variables: frozenset[str]
    loads_artifacts: bool

    @property
    def is_repeatable(self) -> bool:
        return not self.effects & _UNREPEATABLE

    @property
    def reads_artifacts(self) -> bool:
        """As files, and so perhaps more of them than their code."""
        return self.loads_artifacts and bool(self.effects & (Effect.READS_FILES | Effect.RUNS_PROGRAMS))


@dataclass(frozen=True)
class TestSettings:
    """What the test tool's settings add to what a test's own code does."""

    forks: bool
    can_read_artifacts: bool = True
    checks_gas_snapshots: bool = False


def is_test(declaration: Declaration) -> bool:
    return bool(declaration.selector and declaration.body) and declaration.name.startswith(TEST_PREFIXES)


class Footprints:
    def __init__(
        self,
        graph: CallGraph,
        imports: Mapping[str, Sequence[str]],
        mutated: Collection[str],
        is_test_code: Callable[[str], bool],
        settings: TestSettings,
    ) -> None:
        """Footprints name only the code in the `mutated` files and the test's own, which keeps them small."""
        self._graph = graph
        self._imports = imports
        self._mutated = frozenset(mutated)
        self._is_test_code = cache(is_test_code)
        self._settings = settings
        self._cheatcodes = CheatcodeCalls(graph)
        declarations, contracts = graph.outline.declarations.values(), graph.outline.contracts.values()
        self._contracts = grouped((c for c in contracts if c.is_deployable), lambda contract: contract.path)
        self._suites = {c for c in contracts if any(map(is_test, graph.members(c))) and is_test_code(c.path)}
        self._loadable = [c for c in contracts if c.is_deployable and c not in self._suites]
        self._by_name = grouped((d for d in declarations if d.selector), lambda declaration: declaration.name)
        # Only the test tool calls these.
        self._entry_points = {
            m for s in self._suites for m in graph.members(s) if is_test(m) or m.name == "setUp"
        }
        in_tests = (declaration for declaration in declarations if is_test_code(declaration.place.path))
        self._some_test_sets_a_variable = any(
            Effect.SETS_VARIABLE in self._cheatcodes.of(d).effects for d in in_tests
        )
        self._files = cache(lambda file: imported_by(imports, [file]))
        self._every_file = frozenset(imports)
        self._calls_into = cache(self._follow_calls)
        self._shared: dict[frozenset[Place], frozenset[Place]] = {}
        self.of = cache(self._of_test)

    def of_any_caller(self, deployed: frozenset[tuple[str, str]] | None) -> SolidityFootprint:
        """For a test in another language, which can call anything. `deployed` is by file and name."""
        contracts = (c for c in self._loadable if deployed is None or (c.path, c.name) in deployed)
        whole = self._graph.follow(create=contracts, keys=[ANY_FUNCTION])
        return self._footprint("", whole, whole, Effect.LOADS_ARTIFACTS | Effect.READS_LOGS)

    def declarations_of(self, file: str, suite: str, name: str) -> list[Declaration]:
        """A test's function, and any that it overrides."""
        suites = (contract for contract in self._contracts.get(file, ()) if contract.name == suite)
        return [member for found in suites for member in self._graph.members(found) if member.name == name]

    def cheatcodes_called_by(self, roots: Iterable[Declaration]) -> set[str]:
        """If any contract may exist by then."""
        closure = self._graph.follow(roots, existing=[*self._suites, *self._loadable])
        return {name for found in closure.declarations for name in self._cheatcodes.of(found).names}

    def _of_test(
        self, file: str, suite: str, name: str, fuzzed: frozenset[str] | None, seen: frozenset[Place]
    ) -> SolidityFootprint:
        """With no suite or name, for all of them. `fuzzed` names what an invariant test calls, if known."""
        suites = [contract for contract in self._contracts.get(file, ()) if suite in ("", contract.name)]
        members = [
            member for contract in suites for member in self._graph.members(contract) if member.selector
        ]
        tests = [member for member in members if is_test(member) and name in ("", member.name)]
        is_invariant = any(test.name.startswith(INVARIANT_PREFIXES) for test in tests)
        prefixes: tuple[str, ...] = ("beforeTestSetup",)
        if is_invariant or any(test.parameter_count for test in tests):
            prefixes += ("fixture", *_FOR_INVARIANTS) if is_invariant else ("fixture",)
        body = [*tests, *(member for member in members if member.name.startswith(prefixes))]
        keys = [
            declaration.selector for found in fuzzed or () for declaration in self._by_name.get(found, ())
        ]
        if is_invariant and not fuzzed:
            keys.append(ANY_FUNCTION)
        set_up = [member for member in members if member.name == "setUp"]
        roots = [*body, *set_up, *(found for place in seen for found in self._graph.at.get(place, ()))]

        def follow(create: Iterable[Contract]) -> Closure:
            return self._graph.follow(roots, create=create, keys=keys, never_called=self._entry_points)

        whole = follow(suites)
        # A suite that has no outline was built by a compiler that we cannot read.
        effects = self._effects(whole) if tests else EVERY_EFFECT
        if self._loads_artifacts(effects):
            whole = follow([*suites, *self._loadable])
        after_set_up = whole
        if any(map(self._limited_calls, whole.declarations)):
            after_set_up = self._graph.follow(
                body, existing=whole.created, keys=keys, never_called=self._entry_points
            )
        footprint = self._footprint(file, whole, after_set_up, effects | self._effects(whole))
        if not self._reads_only_gas_left(footprint, whole):
            return footprint
        before = self._graph.follow(set_up, create=suites)
        during = self._graph.follow(body, existing=whole.created, keys=keys, never_called=self._entry_points)
        return replace(footprint, measured=self._measured(footprint, whole, before, during))

    def _reads_only_gas_left(self, footprint: SolidityFootprint, whole: Closure) -> bool:
        """A snapshot is checked to the last unit, and a size or a hash shows every byte of the code."""
        is_exact = Effect.MEASURES_GAS in footprint.effects or self._settings.checks_gas_snapshots
        if not footprint.measures or is_exact or footprint.hashes_code:
            return False
        return not any(found.observes & _OF_CODE_SIZE for found in whole.declarations)

    def _measured(
        self, footprint: Footprint, whole: Closure, before: Closure, during: Closure
    ) -> frozenset[Place] | None:
        """The gas of a test's own calls depends only on the contracts that run them, and on what it calls.

        None if its set-up measures too, if it deploys, or if a call could land anywhere.
        """
        # Reading a variable leads to its initialiser too, but that ran earlier.
        running = [found for found in during.declarations if found.kind not in AT_DEPLOYMENT]
        if any(found.creates or any(call.has_data for call in found.low_level_calls) for found in running):
            return None
        if any(found.observes & _OF_GAS for found in before.declarations):
            return None
        entered = (d for d in during.declarations if d.selector or d.kind in ("receive", "fallback"))
        owners = {found.contract for found in entered if found.contract is not None}
        heirs = (contract for contract in whole.created if not owners.isdisjoint(contract.bases))
        compiled = self._graph.compiled_into(
            [*heirs, *map(self._graph.outline.contracts.__getitem__, owners)]
        )
        return self._share(footprint.named | {place for place in compiled if place.path in self._mutated})

    def _footprint(
        self, file: str, whole: Closure, after_set_up: Closure, effects: Effect
    ) -> SolidityFootprint:
        settings = self._settings
        effects |= Effect.USES_NETWORK if settings.forks else Effect.NONE
        loads_artifacts = self._loads_artifacts(effects)
        reads_environment = bool(effects & (Effect.READS_VARIABLE | Effect.READS_ENVIRONMENT))
        observers = [
            found
            for found in whole.declarations
            if found.observes and found not in self._cheatcodes.snapshot_library
        ]
        named = self._places(whole, file)
        return SolidityFootprint(
            files=self._every_file if loads_artifacts else self._files(file),
            named=named,
            callable=self._share(named | self._calls_into(whole.created, frozenset([ANY_FUNCTION]))),
            gas_limited=self._gas_limited(whole),
            gas_limited_after_set_up=self._gas_limited(after_set_up),
            measures=Effect.MEASURES_GAS in effects
            or (Effect.SNAPSHOTS_GAS in effects and settings.checks_gas_snapshots)
            or any(self._measures(observer, whole) for observer in observers),
            measured=None,
            hashes_code=any(Observation.HASHES_CODE in observer.observes for observer in observers)
            or (loads_artifacts and bool(file)),
            has_fixtures=any(d.selector and d.name.startswith("fixture") for d in after_set_up.declarations),
            reads_logs=Effect.READS_LOGS in effects,
            counts_calls=Effect.COUNTS_CALLS in effects,
            records_reads=Effect.RECORDS_READS in effects,
            is_sample=bool(effects & _VARYING),
            uses_network=Effect.USES_NETWORK in effects,
            uses_outside=bool(effects & _OUTSIDE) or (reads_environment and self._some_test_sets_a_variable),
            reads_surroundings=reads_environment or loads_artifacts,
            effects=effects,
            variables=frozenset(
                name for d in whole.declarations for name in self._cheatcodes.of(d).variables
            ),
            loads_artifacts=loads_artifacts,
        )

    def _measures(self, observer: Declaration, whole: Closure) -> bool:
        """Other code than a test's has ordinary reasons to read a size, or to check the gas that is left."""
        counting = Observation.MEASURES_GAS | Observation.BOUNDS_CODE
        if self._is_test_code(observer.place.path):
            counting |= Observation.MEASURES_CODE | Observation.CHECKS_GAS
            # The cheatcode only writes a value down, unless the tool is told to check it.
            is_cheatcode = "snapshotValue" in self._cheatcodes.of(observer).names
            if self._settings.checks_gas_snapshots or not is_cheatcode:
                counting |= Observation.RECORDS_CODE
        elif observer.place in self._gas_limited(whole, every_file=True):
            counting |= Observation.CHECKS_GAS
        return bool(observer.observes & counting)

    def _effects(self, closure: Closure) -> Effect:
        effects = Effect.NONE
        for found in {self._cheatcodes.of(declaration).effects for declaration in closure.declarations}:
            effects |= found
        return effects

    def _loads_artifacts(self, effects: Effect) -> bool:
        reads_them = Effect.READS_FILES in effects and self._settings.can_read_artifacts
        return reads_them or bool(effects & (Effect.LOADS_ARTIFACTS | Effect.RUNS_PROGRAMS))

    def _limited_calls(self, declaration: Declaration) -> list[str]:
        return list(self._graph.gas_limited_calls(declaration))

    def _gas_limited(self, closure: Closure, *, every_file: bool = False) -> frozenset[Place]:
        keys = frozenset(
            key for declaration in closure.declarations for key in self._limited_calls(declaration)
        )
        return self._calls_into(closure.created, keys, every_file) if keys else frozenset()

    def _follow_calls(
        self, created: frozenset[Contract], keys: frozenset[str], every_file: bool = False
    ) -> frozenset[Place]:
        closure = self._graph.follow(existing=created, keys=keys, never_called=self._entry_points)
        return closure.places if every_file else self._places(closure, "")

    def _places(self, closure: Closure, own_file: str) -> frozenset[Place]:
        places = (declaration.place for declaration in closure.declarations)
        return self._share(frozenset(p for p in places if p.path in self._mutated or p.path == own_file))

    def _share(self, places: frozenset[Place]) -> frozenset[Place]:
        return self._shared.setdefault(places, places)
