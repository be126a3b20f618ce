"""Compiles each contract of a via-IR build once, from its IR.

A contract's IR is a Yul object, which holds a whole copy of the object of each contract that it creates. Here
that copy gives way to data: the finished code. The rest of the object is optimised just as solc would.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, as_completed
from typing import Any, NamedTuple

from core.solidity.solc import Version, errors_in

Name = tuple[str, str]  # a contract's file, and its name

_OPTIMISES_ONCE = (0, 8, 21)  # before this, solc runs the optimiser twice
_OBJECT = re.compile(r'^object "([\w$]+)" \{', re.MULTILINE)
_INDENTATION = re.compile(r"^\s+", re.MULTILINE)
_CODES = ("bytecode", "deployedBytecode")
CODE_OUTPUTS = [
    *(f"evm.{code}.{part}" for code in _CODES for part in ("object", "linkReferences")),
    "evm.deployedBytecode.immutableReferences",
]
_NO_CODE = {code: {"object": "", "linkReferences": {}} for code in _CODES}


class Compiled(NamedTuple):
    evm: Mapping[str, Any]  # its `bytecode` and `deployedBytecode`
    errors: Sequence[Any] = ()


class YulObjects:
    def __init__(
        self,
        contracts: Mapping[str, Mapping[str, Any]],
        settings: Mapping[str, Any],
        version: Version,
        ask: Callable[[Mapping[str, Any]], Any],
        ask_for_code: Callable[[str, str], Any],
    ) -> None:
        """`contracts` is solc's output, with the IR. `ask_for_code` has solc compile one in its own way."""
        self._settings = {
            key: settings[key] for key in ("optimizer", "evmVersion", "libraries") if key in settings
        }
        self._version = version
        self._ask = ask
        self._ask_for_code = ask_for_code
        self._texts: dict[Name, str] = {}
        self._names: dict[str, Name] = {}  # by the name of the object
        for unit, of_unit in contracts.items():
            for name, output in of_unit.items():
                # With no indentation, a copy reads exactly as its original.
                text = _INDENTATION.sub("", output.pop("ir", ""))
                if start := _OBJECT.search(text):
                    self._texts[unit, name] = text[start.start() :].rstrip()
                    self._names[start[1]] = unit, name

    def compile(self, chosen: Sequence[Name], pool: Executor) -> Iterator[tuple[Name, Compiled]]:
        """As each is finished. The others are dropped if the caller stops early."""
        yield from ((name, Compiled(_NO_CODE)) for name in chosen if name not in self._texts)
        wanted = [name for name in chosen if name in self._texts]
        created = {name: self._created_by(name) for name in wanted}
        created |= {name: self._created_by(name) for names in list(created.values()) for name in names}
        futures: dict[Name, Future[Compiled]] = {}
        # Each comes after all that it holds, so none waits for one that has not been started.
        for name in sorted(created, key=lambda name: (len(created[name]), -len(self._texts[name]))):
            futures[name] = pool.submit(
                self._compile, name, {inner: futures[inner] for inner in created[name]}
            )
        names = {futures[name]: name for name in wanted}
        try:
            yield from ((names[future], future.result()) for future in as_completed(names))
        finally:
            for future in futures.values():
                future.cancel()

    def _created_by(self, name: Name) -> set[Name]:
        """Directly or not."""
        inner = _OBJECT.findall(self._texts[name])[1:]
        return {self._names[found] for found in inner if found in self._names}

    def _compile(self, name: Name, created: Mapping[Name, Future[Compiled]]) -> Compiled:
        text = self._texts[name]
        for inner in sorted(created, key=lambda inner: -len(self._texts[inner])):
            if (compiled := created[inner].result()).errors:
                return compiled
            copy, code = self._texts[inner], compiled.evm["bytecode"]["object"]
            label = copy.split('"')[1]
            # Data has no places for libraries' addresses, and no parts for `runtimeCode` to name.
            if "_" not in code and f'{label}.{label}_deployed"' not in text:
                text = text.replace(copy, f'data "{label}" hex"{code}"')
        if self._version < _OPTIMISES_ONCE:
            text = self._ask_in_yul(text, ["irOptimized"]).get("irOptimized", "")
        evm = self._ask_in_yul(text, CODE_OUTPUTS).get("evm", {})
        return Compiled(evm) if all(code in evm for code in _CODES) else self._compile_in_solidity(*name)

    def _ask_in_yul(self, text: str, outputs: Sequence[str]) -> Any:
        settings = self._settings | {"outputSelection": {"*": {"*": outputs}}}
        answer = self._ask({"language": "Yul", "sources": {"ir": {"content": text}}, "settings": settings})
        return next(iter(answer.get("contracts", {}).get("ir", {}).values()), {})

    def _compile_in_solidity(self, unit: str, name: str) -> Compiled:
        """For solc's own error; or for the deployed code, which it gives only if an object holds no other."""
        answer = self._ask_for_code(unit, name)
        errors = errors_in(answer)
        return Compiled({}, errors) if errors else Compiled(answer["contracts"][unit][name]["evm"])
