"""Answers one request to solc with several runs of solc, side by side.

Requests and answers are solc's standard JSON.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from core.solidity.solc import Version, errors_in
from core.solidity.yul_objects import CODE_OUTPUTS, YulObjects
from core.support.workers import threads

Ask = Callable[[Mapping[str, Any]], Any]
Selection = Mapping[str, Mapping[str, Sequence[str]]]  # the outputs, by file and contract

_BYTES_PER_PART = 50_000  # of source; each part analyses every file again, and compiles what its own create
_STABLE_IR = (0, 8, 13)
_CODE = ("evm.bytecode", "evm.deployedBytecode")
_NEEDS_NO_CODE = ("abi", "ast", "metadata", "devdoc", "userdoc", "evm.methodIdentifiers")


def answer_in_parts(request: Mapping[str, Any], ask: Ask, version: Version, cores: int) -> Any:
    """Under via-IR the code does the same as solc's own, but is not the same to the byte."""
    if request["language"] != "Solidity":
        return ask(request)
    selection = selection_of(request)
    with threads(cores) as pool:
        build = _SplitBuild(request, ask, pool, cores)
        if request["settings"].get("viaIR") and version >= _STABLE_IR and _asks_for_plain_code(selection):
            return build.by_contract(selection, version)
        return build.by_file(selection)


def selection_of(request: Mapping[str, Any]) -> Selection:
    """With each file that has any output named by itself."""
    given = request["settings"]["outputSelection"]
    by_file = {unit: given.get(unit) or given.get("*", {}) for unit in request["sources"]}
    return {unit: outputs for unit, outputs in by_file.items() if any(outputs.values())}


class _SplitBuild:
    def __init__(self, request: Mapping[str, Any], ask: Ask, pool: Executor, cores: int) -> None:
        self._request = request
        self._ask = ask
        self._pool = pool
        self._cores = cores

    def by_file(self, selection: Selection, **settings: Any) -> Any:
        """Every part gets all the sources, so that node ids, and with them the code, stay the same."""
        sizes = {unit: len(self._request["sources"][unit]["content"]) for unit in selection}
        units = sorted(sizes, key=lambda unit: -sizes[unit])
        count = max(1, min(self._cores, len(units), sum(sizes.values()) // _BYTES_PER_PART))
        parts = ({unit: selection[unit] for unit in units[start::count]} for start in range(count))
        return _merged(self._pool.map(lambda part: self._ask_for(part, **settings), parts))

    def by_contract(self, selection: Selection, version: Version) -> Any:
        """solc would compile a contract again inside each one that creates it."""
        settings = self._request["settings"]
        without_code = {
            unit: {name: [o for o in outputs if not o.startswith(_CODE)] for name, outputs in of_unit.items()}
            for unit, of_unit in selection.items()
        }
        if errors_in(answer := self._ask_for(without_code)):
            return answer
        generated = self.by_file(
            {unit: {"*": ["ir"]} for unit in self._request["sources"]},
            optimizer={"enabled": False},
            debug={**settings.get("debug", {}), "debugInfo": []},
        )
        if errors_in(generated):
            return self.by_file(selection)

        def ask_for_code(unit: str, name: str) -> Any:
            return self._ask_for({unit: {name: CODE_OUTPUTS}})

        objects = YulObjects(generated["contracts"], settings, version, self._ask, ask_for_code)
        chosen = [
            (unit, name)
            for unit, contracts in answer.get("contracts", {}).items()
            if any(output.startswith(_CODE) for output in selection[unit].get("*", ()))
            for name in contracts
        ]
        for (unit, name), compiled in objects.compile(chosen, self._pool):
            if compiled.errors:
                return {"errors": compiled.errors}
            answer["contracts"][unit][name].setdefault("evm", {}).update(compiled.evm)
        return answer

    def _ask_for(self, selection: Selection, **settings: Any) -> Any:
        changed = {**self._request["settings"], **settings, "outputSelection": selection}
        return self._ask({**self._request, "settings": changed})


def _asks_for_plain_code(selection: Selection) -> bool:
    """And for nothing else that comes from generating it, such as gas estimates."""
    outputs = {output for of_unit in selection.values() for listed in of_unit.values() for output in listed}
    others = {output for output in outputs if not output.startswith(_CODE)}
    is_for_whole_files = all(of_unit.keys() <= {"", "*"} for of_unit in selection.values())
    is_plain = all(output in _NEEDS_NO_CODE or output.endswith("torageLayout") for output in others)
    return is_for_whole_files and is_plain and others != outputs


def _merged(answers: Iterable[Any]) -> Any:
    whole: dict[str, Any] = {"errors": [], "sources": {}, "contracts": {}}
    for answer in answers:
        whole["errors"] += [error for error in answer.get("errors", ()) if error not in whole["errors"]]
        whole["contracts"] |= answer.get("contracts", {})
        for unit, source in answer.get("sources", {}).items():
            whole["sources"].setdefault(unit, {}).update(source)
    return whole
