"""The switch: a library appended to each mutated file, set by overwriting a marker in the bytecode."""

import hashlib
from collections.abc import Iterable

from core.solidity.keccak import selector_of

# Random-looking, so that the optimiser keeps it whole and nothing else in an artifact matches it.
MARKER = "c3a1f09e5b7d48e2961fa4d07c3be85a2d94f6b1087e53cad9b2461e7f0a85d3"
OFF = int(MARKER, 16)
# Below CANARY no mutant is on, and each slot reports that it was reached.
PROBE = 0  # it logs its number plus PROBE_BASE
PROBE_BASE = 7_340_129_558_000_000_000
# From here on it creates a file in WATCH_FOLDER, named after the position and its number. That needs forge's
# cheatcodes, but it works where forge drops logs: in fixtures, skipped tests and most runs of a fuzzer.
WATCH = 1
WATCH_FOLDER = "understudy-reach"
CANARY = 256  # switches on no mutant, but fails the canary tests
FIRST_NUMBER = CANARY + 1
_NUMBER_BITS = 24
_MUTANT_BYTES = 1024  # more than one mutant adds to a contract
CHEATCODE_ADDRESS = "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D"
CANARY_SUITE, CANARY_TEST = "UnderstudyCanary", "test_switch()"

# calldataload far past the end is zero, but the optimiser cannot know that, so it folds nothing.
ASSEMBLY_POSITION = f"xor(calldataload(not(0)), 0x{MARKER})"

# A constant's value may hash but not call. The optimiser folds no hash of over 128 bytes, and this one's
# second bit is zero.
CONSTANT_POSITION = f"(0x{MARKER} ^ (uint256(keccak256(abi.encode(0, 0, 0, 0, 0))) & 2))"

# The probe is a view call from pure code, hence the cast. It leaves memory and the return buffer as
# it found them (the identity precompile refills the buffer), so a test takes its usual path.
# Assembly may not shadow a user's file-level name, hence the dollar signs.
_TEMPLATE = """
library {library} {{
    function active() private pure returns (uint256 position) {{
        assembly {{ position := {position} }}
    }}
    function on(uint256 position) internal pure returns (bool) {{ return active() == position; }}
    function among(uint256 first, uint256 count) internal pure returns (bool isOn) {{
        assembly {{
            isOn := {position}
            isOn := or(lt(sub(isOn, first), count), lt(isOn, {canary}))
        }}
        if (isOn && active() < {canary}) {{
            function(uint256) internal view viewing = report;
            function(uint256) internal pure reporting;
            assembly {{ reporting := viewing }}
            reporting(first);
            isOn = false;
        }}
    }}
    function report(uint256 probe) private view {{
        /// @solidity memory-safe-assembly
        assembly {{
            let size$ := returndatasize()
            let spare$ := add(mload(0x40), 0x800)
            if size$ {{ returndatacopy(spare$, 0, size$) }}
            let mode$ := {position}
            if iszero(mode$) {{
                let low$ := mload(0)
                let high$ := mload(0x20)
                mstore(0, 0xf82c50f1)
                mstore(0x20, add(probe, {probe_base}))
                pop(staticcall(gas(), 0x636F6e736F6c652e6c6f67, 0x1c, 0x24, 0, 0))
                mstore(0, low$)
                mstore(0x20, high$)
            }}
            if mode$ {{
                // Eight hex digits, as the letters a to p.
                let name$ := add(mul(mode$, {numbers}), probe)
                name$ := and(mul(name$, 0x10000), 0xffff00000000)
                name$ := or(name$, and(probe, 0xffff))
                name$ := and(or(name$, mul(name$, 0x100)), 0x00ff00ff00ff00ff)
                name$ := add(and(or(name$, mul(name$, 0x10)), 0x0f0f0f0f0f0f0f0f), 0x6161616161616161)
                // The name is both arguments of each cheatcode. A variable marks it as written already.
                let call$ := sub(spare$, 0xc0)
                mstore(add(call$, 0x20), 0x40)
                mstore(add(call$, 0x40), 0x40)
                mstore(add(call$, 0x60), {name_length})
                mstore(add(call$, 0x80), or("{folder}/", mul(name$, {name_shift})))
                mstore(call$, 0x{env_exists})
                pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, call$, 0x20))
                if iszero(mload(call$)) {{
                    mstore(call$, 0x{set_env})
                    pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, 0, 0))
                    mstore(call$, 0x{write_file})
                    pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, 0, 0))
                }}
                // This one does nothing but empty the return buffer.
                mstore(call$, 0x{assume})
                mstore(add(call$, 0x20), 1)
                pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x24, 0, 0))
                calldatacopy(call$, calldatasize(), 0xa0)
            }}
            if size$ {{
                pop(staticcall(gas(), 4, spare$, size$, 0, 0))
                calldatacopy(spare$, calldatasize(), size$)
            }}
        }}
    }}
{identities}}}
contract {canary_suite}_{suffix} {{
    function {canary_test} external pure {{
        require(!({library}.among({canary}, 1) && {library}.on({canary}) && {constant} == {canary}));
    }}
}}
"""


def library_name(path: str) -> str:
    return f"Understudy_{_suffix(path)}"


def library_source(path: str, identities: Iterable[str]) -> str:
    return _TEMPLATE.format(
        library=library_name(path),
        suffix=_suffix(path),
        position=ASSEMBLY_POSITION,
        constant=CONSTANT_POSITION,
        numbers=2**_NUMBER_BITS,
        folder=WATCH_FOLDER,
        name_length=(length := len(WATCH_FOLDER) + 9),
        name_shift=hex(256 ** (32 - length)),
        cheatcodes=CHEATCODE_ADDRESS,
        env_exists=selector_of(b"envExists(string)"),
        set_env=selector_of(b"setEnv(string,string)"),
        write_file=selector_of(b"writeFile(string,string)"),
        assume=selector_of(b"assume(bool)"),
        probe_base=PROBE_BASE,
        canary=CANARY,
        canary_suite=CANARY_SUITE,
        canary_test=CANARY_TEST,
        identities="".join(
            f"    function as_{kind}({kind} value) internal pure returns ({kind}) {{ return value; }}\n"
            for kind in sorted(identities)
        ),
    )


def set_to(number: int, artifact: bytes) -> bytes:
    """An artifact's text with the switch in the given position."""
    return artifact.replace(MARKER.encode(), b"%064x" % number)


def watched(file_name: str) -> tuple[int, int]:
    """The position and the probe that a file in WATCH_FOLDER stands for."""
    digits = "".join(f"{ord(letter) - ord('a'):x}" for letter in file_name)
    return divmod(int(digits, 16), 1 << _NUMBER_BITS)


def is_near_size_limit(code_sizes: Iterable[int], limit: int) -> bool:
    """Whether a mutant could take a contract over the limit. If not, a switched build may lift it."""
    return any(abs(size - limit) < _MUTANT_BYTES for size in code_sizes)


def _suffix(path: str) -> str:
    # Each file has its own library, because a plain import brings in every name.
    return hashlib.sha256(path.encode()).hexdigest()[:10]
