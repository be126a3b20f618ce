"""The ways from a suite to a check, and to the contract that it checks. Each hides the call differently."""

from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import indent

from .part import Check, Part


@dataclass
class Pieces:
    """What the routes add to a feature's tests."""

    imports: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    constructor: list[str] = field(default_factory=list)
    set_up: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    name: str  # unique in the project
    contract: str
    subject: str  # an expression that the suite can evaluate
    body: str

    def function(self, head: str, attributes: str = "") -> str:
        return f"{head}({self.contract} subject) {attributes} {{\n{indent(self.body, '    ')}\n}}"

    def test(self, statements: str, modifier: str = "") -> str:
        return f"function test_{self.name}() public {modifier} {{\n{indent(statements, '    ')}\n}}"


def _test(call: Call, pieces: Pieces) -> None:
    pieces.members.append(call.test(f"{call.contract} subject = {call.subject};\n{call.body}"))


def _modifier(call: Call, pieces: Pieces) -> None:
    modifier = f"modifier with{call.name}({call.contract} subject) {{\n_;\n{call.body}\n}}"
    pieces.members += [modifier, call.test("", f"with{call.name}({call.subject})")]


def _base_suite(call: Call, pieces: Pieces) -> None:
    hook = f"function subjectOf{call.name}() internal"
    test = call.test(f"{call.contract} subject = subjectOf{call.name}();\n{call.body}")
    pieces.helpers.append(
        f"abstract contract {call.name}Base {{\n{hook} virtual returns ({call.contract});\n{test}\n}}"
    )
    pieces.bases.append(f"{call.name}Base")
    pieces.members.append(f"{hook} override returns ({call.contract}) {{ return {call.subject}; }}")


def _library(call: Call, pieces: Pieces) -> None:
    pieces.helpers.append(f"library {call.name}Checks {{\n{call.function('function check', 'internal')}\n}}")
    pieces.members.append(call.test(f"{call.name}Checks.check({call.subject});"))


def _helper_contract(call: Call, pieces: Pieces) -> None:
    pieces.helpers.append(f"contract {call.name}Actor {{\n{call.function('function act', 'external')}\n}}")
    pieces.members.append(call.test(f"new {call.name}Actor().act({call.subject});"))


def _function_pointer(call: Call, pieces: Pieces) -> None:
    pieces.members += [
        call.function(f"function check{call.name}", "internal"),
        f"function({call.contract}) internal pointerTo{call.name} = check{call.name};",
        call.test(f"pointerTo{call.name}({call.subject});"),
    ]


def _set_up(call: Call, pieces: Pieces) -> None:
    pieces.members += [call.function(f"function check{call.name}", "internal"), call.test("")]
    pieces.set_up.append(f"check{call.name}({call.subject});")


def _constructor(call: Call, pieces: Pieces) -> None:
    pieces.members += [call.function(f"function check{call.name}", "internal"), call.test("")]
    pieces.constructor.append(f"check{call.name}({call.subject});")


Route = Callable[[Call, Pieces], None]
_IN_TEST: tuple[Route, ...] = _test, _test, _modifier, _base_suite, _library, _function_pointer
_ANYWHERE: tuple[Route, ...] = *_IN_TEST, _helper_contract, _set_up, _constructor


def route(part: Part) -> Pieces:
    pieces = Pieces(helpers=list(part.helpers), members=list(part.members))
    for number, check in enumerate(part.checks, 1):
        name = f"{part.contract}{number}"
        chosen = part.dice.pick(*(_IN_TEST if check.in_test else _ANYWHERE))
        subject = _deployment(part, check, name, pieces)
        # The constructor runs before setUp, so it cannot use what setUp deploys.
        place = part.dice.pick("call", "field", "field" if chosen is _constructor else "setUp")
        if place == "field":
            pieces.members.append(f"{part.contract} the{name} = {subject};")
        elif place == "setUp":
            pieces.members.append(f"{part.contract} the{name};")
            pieces.set_up.append(f"the{name} = {subject};")
        chosen(Call(name, part.contract, subject if place == "call" else f"the{name}", check.body), pieces)
    return pieces


def _deployment(part: Part, check: Check, name: str, pieces: Pieces) -> str:
    if check.deployment:
        return check.deployment
    contract, path = part.contract, f'"../src/{part.contract}.sol"'
    expression, imports = part.dice.pick(
        (f"new {contract}()", []),
        (f"new {contract}()", []),
        (f"new Alias{name}()", [f"import {{{contract} as Alias{name}}} from {path};"]),
        (f"new Module{name}.{contract}()", [f"import * as Module{name} from {path};"]),
        (f'{contract}(payable(vm.deployCode("{contract}.sol:{contract}")))', []),
    )
    pieces.imports += imports
    return expression
