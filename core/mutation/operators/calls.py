"""Operators on payments, signatures and proxies."""

import re
from collections.abc import Iterator

from core.mutation.operators import watches
from core.mutation.operators.base import Change, operator, replace
from core.mutation.operators.statements import deletion
from core.mutation.subject import Topic
from core.solidity.ast import Node
from core.solidity.source import Edit, Span

_TYPE_HASH = re.compile(r"TYPE_?HASH|_TYPE$|DOMAIN$|TypeHash")
_SIGNS = re.compile(r"recover|Recover|[sS]ignedMessage|TypedData|isValidSignature|\\x19")
_TOKEN_CALLS = {
    "safeTransfer": "transfer(address,uint256)",
    "safeTransferFrom": "transferFrom(address,address,uint256)",
}
_SENDS_ETHER = ("safeTransferETH", "sendValue")


@operator("call-value-mutation", "FunctionCallOptions", example=("to.call{value: x}", "to.call{value: 0}"))
def call_value(node: Node) -> Iterator[Change]:
    """Sends no ether with a call, or all that the contract has."""
    for name, value in zip(node.raw["names"], node.children("options"), strict=True):
        if name == "value" and value.constant != 0:
            yield replace(value, "0").harmless(watches.is_already(value, 0))
            if watches.is_plain_read(value) and value.text != "msg.value":  # often all that it has
                rule = watches.is_equal(value, "address(this).balance", "uint256")
                yield replace(value, "address(this).balance").harmless(rule)


@operator(
    "unchecked-transfer-mutation",
    "ExpressionStatement",
    example=("token.safeTransfer(to, x);", "token.transfer(to, x);"),
    topic=Topic.TRANSFER,
)
def unchecked_transfer(node: Node) -> Iterator[Change]:
    """Goes on after a transfer that reports a failure."""
    call = node["expression"]
    if call.kind != "FunctionCall" or call.raw["names"]:
        return
    callee, arguments = call["expression"], call.children("arguments")
    if call.is_call_of("require"):
        checked = arguments[0]
        if checked.kind == "FunctionCall" and checked["expression"].name in (
            "transfer",
            "transferFrom",
            "send",
        ):
            # The message must not be able to revert either, since it is evaluated in any case.
            is_plain = all(map(watches.is_plain_read, arguments[1:]))
            yield replace(call, checked.text).harmless(watches.has_value(checked, 1) if is_plain else None)
        return
    is_external = callee.kind == "MemberAccess" and call.is_call_of("external")
    operands = [*([callee["expression"]] if callee.is_attached or is_external else []), *arguments]
    texts = [operand.text for operand in operands]
    if callee.name in _SENDS_ETHER and len(operands) == 2:
        yield replace(call, f'payable({texts[0]}).call{{value: {texts[1]}}}("")')
    elif (signature := _TOKEN_CALLS.get(callee.name)) and len(operands) == signature.count(",") + 2:
        given = ", ".join(texts[1:])
        if operands[0].type.startswith("contract"):
            yield replace(call, f"{texts[0]}.{signature.partition('(')[0]}({given})")
        elif operands[0].type == "address":
            raw = f'address({texts[0]}).call(abi.encodeWithSignature("{signature}", {given}))'
            block = f"{{ (bool called$, ) = {raw}; require(called$); }}"
            yield Change(((node, Edit(node.statement_span, block)),))


@operator(
    "signed-field-mutation",
    "FunctionCall",
    example=("abi.encode(TYPEHASH, to, nonce)", "abi.encode(TYPEHASH, to)"),
    topic=Topic.SIGNATURE,
)
def signed_field(node: Node) -> Iterator[Change]:
    """Leaves a field out of a hash that is signed, so that one signature does for any value of it."""
    fields = node.children("arguments")
    if not (any(map(node.is_call_of, ("abiencode", "abiencodepacked"))) and fields[1:]):
        return
    is_typed = _TYPE_HASH.search(fields[0].name) or re.match(r'keccak256\(\s*"\w+\(', fields[0].text)
    function = node.enclosing("FunctionDefinition")
    is_hashed = node.parent and node.parent.is_call_of("keccak256")
    if is_typed or (is_hashed and function and _SIGNS.search(function.text)):
        for index, field in enumerate(fields):
            # Nobody can tamper with a constant.
            if not (field.raw.get("isPure") or field.name.isupper() or (is_typed and not index)):
                start, end = field.span
                cut = Span(fields[index - 1].span.end, end) if index else Span(start, fields[1].span.start)
                without = Edit(node.span, node.source.edited([Edit(cut, "")], node.span))
                yield Change(((node, without),), about=field.text)


@operator(
    "disable-initializers-mutation",
    "FunctionCall",
    example=("_disableInitializers();", "assert(true);"),
    removes=True,
)
def disable_initializers(node: Node) -> Iterator[Change]:
    """Lets anyone initialise the contract behind a proxy."""
    if node["expression"].name == "_disableInitializers" and node.parent_kind == "ExpressionStatement":
        yield deletion(node)
