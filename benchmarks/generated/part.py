"""What one feature adds to a project."""

from dataclasses import dataclass, field
from random import Random
from string import Template
from textwrap import dedent

Setting = bool | int | str | list[dict[str, str]]


class Dice:
    """Seeded choices. They use only `random()`, which Python promises to keep the same between versions."""

    def __init__(self, seed: str) -> None:
        self.fraction = Random(seed).random

    def pick[T](self, *options: T) -> T:
        return options[int(self.fraction() * len(options))]

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability


@dataclass(frozen=True)
class Check:
    """Statements about `subject`, an instance of the feature's contract. `routes.py` gives them a caller."""

    body: str
    deployment: str  # an expression that makes the subject; if empty, the seed chooses one
    in_test: bool  # it must run during a test, not in the set-up


@dataclass
class Part:
    """A feature's source file and its tests. In every text, these names are replaced:

    $Code      the feature's contract, which is also the name of its source file
    $formula   an expression of `x`, which does not revert for an `x` up to 100
    $function  a public pure function `f(x)` that returns the formula
    $x, $y     an input, and the formula's value for it, which is never zero
    $matches   a comparison that `$y` passes, from exact to useless, so that some mutants survive
    $a, $b     two different small numbers
    """

    feature: str
    dice: Dice
    sources: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.contract = self.feature.title().replace("_", "")
        self._names = {"Code": self.contract} | _seeded_names(self.dice)

    def fill(self, text: str) -> str:
        return Template(dedent(text).strip("\n")).substitute(self._names)

    def choose(self, name: str, *options: object) -> None:
        """Make `$name` stand for one of the options."""
        self._names[name] = self.fill(str(self.dice.pick(*options)))

    def source(self, text: str = "contract $Code { $function }") -> None:
        """Code to mutate."""
        self.sources.append(self.fill(text))

    def twin(self) -> None:
        """Add `${Code}Twin`, a copy that is never mutated, so that a bound on gas or size needs no number."""
        self.helpers.append(self.sources[-1].replace(self.contract, f"{self.contract}Twin"))

    def helper(self, text: str) -> None:
        """Mocks and other file-level code for the tests."""
        self.helpers.append(self.fill(text))

    def check(self, body: str, *, deployment: str = "", in_test: bool = False) -> None:
        self.checks.append(Check(self.fill(body), self.fill(deployment), in_test))

    def member(self, text: str) -> None:
        """Members of a suite that other features may share, so their names must be this feature's own."""
        self.members.append(self.fill(text))

    def suite(self, text: str) -> None:
        """Whole test contracts."""
        self.suites.append(self.fill(text))

    def file(self, path: str, text: str) -> None:
        self.files[self.fill(path)] = self.fill(text)


def _seeded_names(dice: Dice) -> dict[str, str]:
    a, b, x = dice.pick(2, 3, 4, 5), dice.pick(6, 7, 8, 9), dice.pick(2, 3, 6, 7, 10, 12)
    formula, yul, y = dice.pick(
        (f"x + {a}", f"add(x, {a})", x + a),
        (f"x * {a}", f"mul(x, {a})", x * a),
        (f"10{a} - x", f"sub(10{a}, x)", 100 + a - x),
        (f"x | {b}", f"or(x, {b})", x | b),
        (f"x << {a}", f"shl({a}, x)", x << a),
        (f"x > {a} ? x : {b}", f"{b} if gt(x, {a}) {{ r := x }}", x if x > a else b),
    )
    body = dice.pick(
        f"return {formula};",
        f"return {formula};",
        f"r = {formula};",
        f"unchecked {{ return {formula}; }}",
        f"assembly {{ r := {yul} }}",
    )
    return {
        "formula": formula,
        "function": f"function f(uint256 x) public pure returns (uint256 r) {{ {body} }}",
        "matches": dice.pick(f"== {y}", f"== {y}", f">= {y}", f"<= {y}", "!= 0", "<= type(uint256).max"),
        **{name: str(value) for name, value in {"a": a, "b": b, "x": x, "y": y}.items()},
    }
