"""Just enough of an assembler to add a few calls to a contract. Code is hex, as in an artifact."""

from core.mutation.schemata.switch import CHEATCODE_ADDRESS
from core.solidity.keccak import selector_of

_OPCODES = {
    "eq": "14",
    "iszero": "15",
    "and": "16",
    "address": "30",
    "calldatasize": "36",
    "calldatacopy": "37",
    "extcodecopy": "3c",
    "returndatasize": "3d",
    "returndatacopy": "3e",
    "pop": "50",
    "mload": "51",
    "mstore": "52",
    "jump": "56",
    "jumpi": "57",
    "msize": "59",
    "gas": "5a",
    "call": "f1",
    "delegatecall": "f4",
    "revert": "fd",
}
JUMPDEST, STOP = "5b", "00"
_PUSH1, _PUSH32 = 0x60, 0x7F
_JUMP_BYTES = 6  # a push of three bytes, the jump, and the place to come back to
ARGUMENTS = 0x20  # where in memory a cheatcode's arguments go


def op(name: str, *arguments: int | str) -> str:
    """As `name(arguments)` in Yul. An argument is a number, or code that leaves one value."""
    return "".join(push(a) if isinstance(a, int) else a for a in reversed(arguments)) + _OPCODES[name]


def push(value: int, size: int = 0) -> str:
    size = size or max(1, (value.bit_length() + 7) // 8)
    return f"{_PUSH1 + size - 1:02x}{value:0{2 * size}x}"


def store(*words: int | str) -> str:
    """A cheatcode's first arguments."""
    return "".join(op("mstore", ARGUMENTS + 32 * index, word) for index, word in enumerate(words))


def cheatcode(signature: str, size: int) -> str:
    """Calls it with `size` bytes of arguments. Its first result goes to address 0 of memory."""
    call = op("call", op("gas"), int(CHEATCODE_ADDRESS, 16), 0, ARGUMENTS - 4, 4 + size, 0, 32)
    return op("mstore", 0, int(selector_of(signature.encode()), 16)) + require(call)


def require(condition: str) -> str:
    """With no jump, so that it works at any offset: copying from beyond the return data is an error."""
    return op("returndatacopy", 0, op("returndatasize"), op("iszero", condition))


def with_prologue(creation_code: str, prologue: str) -> str | None:
    """Creation code that runs the prologue first; None if its start cannot be moved.

    Offsets in the code must stay as they are. So the prologue goes at the end, and the first few
    instructions give way to a jump there, and run after it.
    """
    moved = 0
    while moved < 2 * _JUMP_BYTES:
        if creation_code[moved : moved + 2] in (JUMPDEST, "", "__"):
            return None
        opcode = int(creation_code[moved : moved + 2], 16)
        moved += 2 + (2 * (opcode - _PUSH1 + 1) if _PUSH1 <= opcode <= _PUSH32 else 0)
    if "_" in creation_code[:moved]:
        return None
    # The code's last bytes are data, and could read as a push that swallows the start of the prologue.
    padded = creation_code[moved:] + STOP * 33
    start = op("jump", push((moved + len(padded)) // 2, 3)).ljust(moved, "_").replace("__", JUMPDEST)
    return start + padded + JUMPDEST + prologue + creation_code[:moved] + op("jump", _JUMP_BYTES - 1)
