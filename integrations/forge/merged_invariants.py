"""Checks several of a suite's invariants in one campaign. Before 1.8, forge runs a campaign for each.

The suite's twin gets an invariant that its code lacks, and `mockFunction` sends that to a checker. The
checker calls each real one, and undoes what it wrote. A pass clears them all; after a failure they run apart.
"""

import re
from collections.abc import Sequence

from core.campaign.trial import Outcome, TestId, TestKind
from core.mutation.schemata.switch import CHEATCODE_ADDRESS
from core.solidity.keccak import selector_of
from integrations.forge.built_project import BuiltProject
from integrations.forge.evm import ARGUMENTS, JUMPDEST, STOP, cheatcode, op, push, require, store

MERGED = "invariant_understudy()"
ABI = {"type": "function", "name": MERGED[:-2], "inputs": [], "outputs": [], "stateMutability": "nonpayable"}
_CHECKER = 0x5D1F0E6C2B7A49D3A8C4F71E09B36A52C8E4D7B1
# A revert undoes what these do, and they work at any depth of calls.
_LOCAL_CHEATCODE = re.compile(r"assert\w+|load|store|toString|addr|label|getLabel|getBlock\w+|getNonce")
_FAILED_SLOT = int.from_bytes(b"failed".ljust(32, b"\0"))  # where an assertion that does not revert says so


def can_be_merged(plain: BuiltProject, test: TestId) -> bool:
    analysis, layout = plain.analysis, plain.project.layout
    first = analysis.first_results.get(test)
    if not first or first.kind is not TestKind.INVARIANT or first.outcome is not Outcome.PASSED:
        return False
    # Isolation applies only to the calls that an invariant makes at its usual depth.
    if layout.config.isolate or layout.reports_gas or layout.config.legacy_assertions or layout.corpora:
        return False
    if analysis.footprint(test).uses_outside or plain.has_saved_failures(test.whole_suite):
        return False
    declarations = analysis.declarations_of(test)
    has_own_settings = any(
        "forge-config" in plain.project.read(found.place.path)[found.span] for found in declarations
    )
    cheatcodes = analysis.cheatcodes_called_by(test)
    return bool(declarations) and not has_own_settings and all(map(_LOCAL_CHEATCODE.fullmatch, cheatcodes))


def merging_prologue(signatures: Sequence[str]) -> str:
    code = _checker([int(selector_of(signature.encode()), 16) for signature in signatures])
    words = [int(code[at : at + 64].ljust(64, "0"), 16) for at in range(0, len(code), 64)]
    selector = int(selector_of(MERGED.encode()).ljust(64, "0"), 16)
    return (
        store(_CHECKER, 0x40, len(code) // 2, *words)
        + cheatcode("etch(address,bytes)", 32 * (3 + len(words)))
        + store(op("address"), _CHECKER, 0x60, 4, selector)
        + cheatcode("mockFunction(address,address,bytes)", 32 * 5)
    )


def _checker(selectors: Sequence[int]) -> str:
    """Runs as the suite. Given one word, it checks that invariant, and reverts with a byte if it holds."""
    each = "".join(
        op("mstore", 0, selector)
        + op("pop", op("delegatecall", op("gas"), _CHECKER, 0, 32, 0, 0))
        + require(op("eq", op("returndatasize"), 1))
        for selector in selectors
    )
    # A prank that the set-up left running would not reach the deeper calls.
    check_all = cheatcode("readCallers()", 0) + require(op("iszero", op("mload", 0))) + each + STOP
    check_one = (
        op("calldatacopy", ARGUMENTS, 28, 4)
        + op("delegatecall", op("gas"), op("address"), ARGUMENTS, 4, 0, 0)
        + store(int(CHEATCODE_ADDRESS, 16), _FAILED_SLOT)
        + cheatcode("load(address,bytes32)", 64)
        + op("revert", 0, op("and", op("iszero", op("mload", 0)), ""))  # with the call's result on the stack
    )
    is_one = op("eq", op("calldatasize"), 32)
    choice_size = len(op("jumpi", push(0, 2), is_one)) // 2
    return op("jumpi", push(choice_size + len(check_all) // 2, 2), is_one) + check_all + JUMPDEST + check_one
