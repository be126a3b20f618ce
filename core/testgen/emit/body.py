"""The body of one test: stub values, inputs, what is expected, the call and the checks."""

from collections.abc import Iterator

from core.testgen.emit.naming import VariableNames
from core.testgen.model.cases import Block
from core.testgen.model.literals import literal, string
from core.testgen.model.results import Check, VerifiedCase
from core.testgen.model.shapes import CHAR, Array, Pointer, Scalar, Signature, Slot, declare, slots_of
from core.testgen.model.subject import FunctionUnderTest

_MOST_CHECKS, _MOST_UNCHANGED = 48, 4


def render_body(tested: FunctionUnderTest, verified: VerifiedCase) -> str:
    names = VariableNames(tested, verified.case)
    stubs = [
        block for block in names.blocks if tested.roots[block.key[0]].role in ("stub", "callback", "sequence")
    ]
    inputs = [block for block in names.blocks if block not in stubs]
    # A stub's pointer may share its target with an input.
    shares_with_input = any(
        isinstance(v, Block) and (v in stubs) != (b in stubs) for b in names.blocks for v in b.values.values()
    )
    sections = {
        "Initialize symbolic stubs": _set_up([] if shares_with_input else stubs, names),
        "Construct input": _set_up(names.blocks if shares_with_input else inputs, names),
        **_outcome(tested, verified, names),
    }
    paragraphs = ([f"// {title}", *lines] for title, lines in sections.items() if lines)
    return "\n".join("".join(f"    {line}\n" for line in lines) for lines in paragraphs)


def _outcome(tested: FunctionUnderTest, verified: VerifiedCase, names: VariableNames) -> dict[str, list[str]]:
    arguments = [
        names.pointer(next(iter(block.values.values()), 0))
        if names.is_passed_directly(block)
        else names.of[block.key]
        for block in names.blocks[: len(tested.signature.parameters)]
    ]
    call, result = f"{tested.function.name}({', '.join(arguments)})", tested.signature.result
    if verified.cause:
        # Quoted, so that no character of the user's code can end the comment or continue it.
        return {
            f"Trigger the function. Cause: {string(verified.cause.encode())}": [
                f"UTBOT_EXPECT_NO_ERROR({call});"
            ]
        }
    if verified.exit_status is not None:
        ending = f"::testing::ExitedWithCode({verified.exit_status})"
        return {"Trigger the function, which exits": [f'EXPECT_EXIT({call}, {ending}, "");']}
    checks = [check for check in verified.checks if check.is_changed][:_MOST_CHECKS] or [
        *verified.checks[:_MOST_UNCHANGED]
    ]
    expected, paths = (
        [],
        {f"actual{slot.path}" for slot in slots_of(result) if _is_scalar(slot)} if result else set(),
    )
    for index, check in enumerate(checks):
        if check.actual in paths or (check.macro, check.actual) == ("EXPECT_STREQ", "actual"):
            name = check.actual.replace("actual", "expected", 1)
            declared = "const char *expected" if isinstance(result, Pointer) else declare(result, name)
            expected.append(f"{declared if name == 'expected' else name} = {check.expected};")
            checks[index] = check._replace(expected=name)
    if expected and not isinstance(result, Scalar | Pointer):
        expected.insert(0, f"{declare(result, 'expected')} = {{}};")
    if not checks:
        return {
            "Trigger the function, which leaves nothing to check but that it returns": [
                f"UTBOT_EXPECT_RETURN({call});"
            ]
        }
    return {
        "Expected output": expected,
        "Trigger the function": [f"{declare(result, 'actual')} = {call};" if result else f"{call};"],
        "Check results": list(map(_statement, checks)),
    }


def _statement(check: Check) -> str:
    return f"{check.macro}({', '.join(filter(None, (check.expected, check.actual)))});"


def _is_scalar(slot: Slot) -> bool:
    return isinstance(slot.shape, Scalar)


def _set_up(blocks: list[Block], names: VariableNames) -> list[str]:
    """Pointers come last, when everything that they can point to is declared."""
    lines = [
        line for block in blocks if not names.is_passed_directly(block) for line in _values(block, names)
    ]
    return lines + [
        f"{names.slot(block, slot)} = {names.pointer(value)};"
        for block in blocks
        for slot, value in block.values.items()
        if not _is_scalar(slot) and not names.is_passed_directly(block) and (value or _is_global(block))
    ]


def _is_global(block: Block) -> bool:
    return bool(block.root and block.root.symbol)


def _values(block: Block, names: VariableNames) -> Iterator[str]:
    name, values = (
        names.of[block.key],
        {s: v for s, v in block.values.items() if _is_scalar(s) and isinstance(v, int)},
    )
    if not _is_global(block):
        shape = block.element if names.is_single(block) else block.shape
        assert shape and not isinstance(shape, Signature)
        raw = [values.get(slot, 0) for slot in slots_of(block.shape)]
        while len(raw) > 1 and not raw[-1]:
            raw.pop()
        listed = (literal(slot, value) for slot, value in zip(slots_of(block.shape), raw, strict=False))
        start = "{}"
        if isinstance(shape, Scalar):
            start, values = next(listed), {}
        elif isinstance(shape, Array) and isinstance(shape.element, Scalar):
            text = shape.element == CHAR
            start, values = string(bytes(raw).rstrip(b"\0")) if text else f"{{{', '.join(listed)}}}", {}
        on_heap = names.tested.frees and not block.root
        aligned = "alignas(16) " * (block.pointer == Pointer(None))
        yield f"{aligned}{declare(shape, f'{name}_initial' if on_heap else name)} = {start};"
        if on_heap:
            yield f"auto {name} = UTBOT_ON_HEAP({name}_initial);"
    for slot, value in values.items():
        if value or _is_global(block):
            yield f"{names.slot(block, slot)} = {literal(slot, value)};"
