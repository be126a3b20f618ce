"""The switch: a library appended to each mutated file, set by overwriting a marker in the bytecode."""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

from core.mutation.schemata.gates import gate
from core.mutation.schemata.notes import NOTE_BITS, NUMBER_BITS, Fact
from core.solidity.keccak import selector_of

# Random-looking, so that the optimiser keeps it whole and nothing else in an artifact matches it.
MARKER = "c3a1f09e5b7d48e2961fa4d07c3be85a2d94f6b1087e53cad9b2461e7f0a85d3"
OFF = int(MARKER, 16)
# Below CANARY no mutant is on. Each slot notes that it was reached, and each watch notes its facts.
PROBE = 0  # a note is logged, plus PROBE_BASE
PROBE_BASE = 7_340_129_558 * 10**13
# From here on a note is a file in WATCH_FOLDER, named after the position and the note. That needs forge's
# cheatcodes, but it works where forge drops logs: in fixtures, skipped tests and most runs of a fuzzer.
WATCH = 1
# A cheatcode is slow, so each note warms an address of its own, and is not made again while that stays warm.
# From this position on it is, since a fork would ask its node about every address.
WATCH_ON_FORK = 128
_WARMED_BASE = 0x5D1F0E6C2B7A49D3A8C4F71E09B36A << NOTE_BITS
WATCH_FOLDER = "understudy-reach"
# Files are slow, so only the wanted numbers make any. Words in the bytecode have a bit for each number.
WANTED_PREFIX, _WANTED_SUFFIX = "d86e2b95f04a7c13e5b8a9613fd2", "7b4ce18d52a9f36c0e97b5d2418af6c3"
WANTED_PATTERN = f"{WANTED_PREFIX}[0-9a-f]{{4}}{_WANTED_SUFFIX}"
# While watching, this word can be set to a note. That watch then gives the opposite answer on those facts.
REVERSAL = "a74e19c6d3b2f58e0c97a41d6b3e82f5c19d07a6e4b83f2d5c60917ab8e9f3a7"
CANARY = 256  # switches on no mutant, but fails the canary tests
FIRST_NUMBER = CANARY + 1
_NAME_LETTERS = 12  # a position and a note, in hex
_MUTANT_BYTES = 1024  # more than one mutant adds to a contract
CHEATCODE_ADDRESS = "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D"
CANARY_SUITE, CANARY_TEST = "UnderstudyCanary", "test_switch()"

# calldataload far past the end is zero, but the optimiser cannot know that, so it folds nothing.
ASSEMBLY_POSITION = f"xor(calldataload(not(0)), 0x{MARKER})"

# A constant's value may allocate but not call. The optimiser does not know that new memory holds zeros.
CONSTANT_POSITION = f"(0x{MARKER} ^ uint8(new bytes(1)[0]))"

# The probe is a view call from pure code, hence the cast. It leaves memory and the return buffer as
# it found them (the identity precompile refills the buffer), so a test takes its usual path.
# Assembly may not shadow a user's file-level name, hence the dollar signs.
# Most functions call themselves for the number 0, which nothing has. The via-IR optimiser would otherwise
# make a copy of each for every slot, but it leaves a recursive function alone.
_TEMPLATE = """
library {library} {{
    function active() private pure returns (uint256 position) {{
        assembly {{ position := {position} }}
    }}
    function isOpen(uint256 gate$) internal pure returns (bool isOn) {{
        assembly {{ isOn := slt(xor(calldataload(not(0)), gate$), 0) }}
    }}
    function on(uint256 position) internal pure returns (bool) {{
        return position == 0 ? on(position) : active() == position;
    }}
    function among(uint256 first, uint256 count) internal pure returns (bool isOn) {{
        assembly {{
            isOn := {position}
            isOn := or(lt(sub(isOn, first), count), lt(isOn, {canary}))
        }}
        if (isOn && active() < {canary}) {{ note(first, 0); isOn = first == 0 && among(first, count); }}
    }}
    function amongOrWatched(uint256 first, uint256 count) internal pure returns (bool isOn) {{
        assembly {{
            isOn := {position}
            isOn := or(lt(sub(isOn, first), count), lt(isOn, {canary}))
        }}
        if (isOn && count != 0 && active() < {canary}) {{
            if (first == 0) amongOrWatched(first, count);
            note(first, 0);
        }}
    }}
    function enter(uint256 n) internal pure returns (bool) {{
        if (active() < {canary}) {{ if (n == 0) enter(n); note(n, {entered}); }}
        return true;
    }}
    function leave(uint256 n) internal pure {{
        if (active() < {canary}) {{ if (n == 0) leave(n); note(n, {completed}); }}
    }}
    function seen(uint256 n, uint256 facts) private pure {{ note(n, facts | {evaluated}); }}
    function reversedOn(uint256 n) private pure returns (uint256 facts) {{
        assembly {{
            facts := xor(calldataload(not(0)), 0x{reversal})
            facts := mul(eq(mod(facts, {numbers}), n), div(facts, {numbers}))
        }}
    }}
    function isWanted(uint256 n) internal pure returns (bool wanted$) {{
        if (n == 0) isWanted(n);
        uint256 mode$ = active();
        assembly {{ {find_wanted} }}
    }}
    function note(uint256 n, uint256 facts) private pure {{
        if (n == 0) note(n, facts);
        uint256 mode$ = active();
        bool wanted$;
        assembly {{
            {find_wanted}
            n := add(n, mul(facts, {numbers}))
        }}
        if (wanted$) {{
            function(uint256, uint256) internal view viewing = report;
            function(uint256, uint256) internal pure reporting;
            assembly {{ reporting := viewing }}
            reporting(n, mode$);
        }}
    }}
    function isRepeated(uint256 probe, uint256 mode$) private view returns (bool isWarm) {{
        assembly {{
            if and(lt(sub(mode$, 1), sub({watch_on_fork}, 1)), iszero(and(probe, {counted}))) {{
                let before$ := gas()
                let held$ := balance(add(probe, {warmed_base}))
                let cost$ := sub(before$, gas())
                isWarm := and(iszero(held$), and(gt(cost$, 99), lt(cost$, 400)))
            }}
        }}
    }}
    function report(uint256 probe, uint256 mode$) private view {{
        if (isRepeated(probe, mode$)) return;
        /// @solidity memory-safe-assembly
        assembly {{
            let size$ := returndatasize()
            let spare$ := add(mload(0x40), 0x800)
            if size$ {{ returndatacopy(spare$, 0, size$) }}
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
                // The name is both arguments of each cheatcode. Its hex digits are the letters a to p.
                let call$ := sub(spare$, 0xc0)
                mstore(add(call$, 0x20), 0x40)
                mstore(add(call$, 0x40), 0x40)
                mstore(add(call$, 0x60), {name_length})
                mode$ := add(mul(mode$, {notes}), probe)
                // Each digit moves to a byte of its own.
                mode$ := and(or(mode$, mul(mode$, 0x100000000)), 0xffffffff00000000ffffffff)
                mode$ := and(or(mode$, mul(mode$, 0x10000)), 0x0000ffff0000ffff0000ffff)
                mode$ := and(or(mode$, mul(mode$, 0x100)), 0x00ff00ff00ff00ff00ff00ff)
                mode$ := and(or(mode$, mul(mode$, 0x10)), 0x0f0f0f0f0f0f0f0f0f0f0f0f)
                mstore(add(call$, 0x80), add("{folder}/aaaaaaaaaaaa", mul(mode$, {last_letter})))
                switch and(probe, {counted})
                case 0 {{
                    // A variable marks it as written already.
                    mstore(call$, 0x{env_exists})
                    pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, call$, 0x20))
                    if iszero(mload(call$)) {{
                        mstore(call$, 0x{set_env})
                        pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, 0, 0))
                        mstore(call$, 0x{write_file})
                        pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x84, 0, 0))
                    }}
                }}
                default {{
                    // An empty line, so that the file's size is the count.
                    mstore(call$, 0x{write_line})
                    mstore(add(call$, 0x40), 0x80)
                    mstore(add(call$, 0xa0), 0)
                    pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0xa4, 0, 0))
                }}
                if returndatasize() {{
                    // This one does nothing but empty the return buffer.
                    mstore(call$, 0x{assume})
                    mstore(add(call$, 0x20), 1)
                    pop(staticcall(gas(), {cheatcodes}, add(call$, 0x1c), 0x24, 0, 0))
                }}
                calldatacopy(call$, calldatasize(), 0xa0)
            }}
            if size$ {{
                pop(staticcall(gas(), 4, spare$, size$, 0, 0))
                calldatacopy(spare$, calldatasize(), size$)
            }}
        }}
    }}
{helpers}}}
contract {canary_suite}_{suffix} {{
    function {canary_test} external pure {{
        bool isOn = {gate} && {library}.among({canary}, 1) && {library}.on({canary});
        require(!(isOn && {constant} == {canary}));
    }}
}}
"""


class Setting(NamedTuple):
    """All that is written into a switched build for one run."""

    position: int
    # These two count only in a watching position.
    wanted: Collection[int] | None = ()  # the numbers that make notes; None for all
    reversal: int = 0


def library_name(path: str) -> str:
    return f"Understudy_{_suffix(path)}"


def library_source(path: str, helpers: Iterable[str], numbers: Iterable[int]) -> str:
    """`helpers` are more functions for it, and `numbers` those of the file's slots and watches."""
    words = (
        f"if eq(div(n, 256), {index}) {{ word$ := xor(calldataload(not(0)), 0x{_wanted_marker(index)}) }}"
        for index in sorted({number // 256 for number in numbers})
    )
    return _TEMPLATE.format(
        library=library_name(path),
        suffix=_suffix(path),
        position=ASSEMBLY_POSITION,
        constant=CONSTANT_POSITION,
        reversal=REVERSAL,
        gate=gate(library_name(path), range(CANARY, CANARY + 1)),
        numbers=1 << NUMBER_BITS,
        notes=1 << NOTE_BITS,
        find_wanted=f"let word$ := not(0) {' '.join(words)} "
        "wanted$ := or(iszero(mode$), and(div(word$, exp(2, mod(n, 256))), 1))",
        evaluated=Fact.EVALUATED.value,
        entered=Fact.ENTERED.value,
        completed=Fact.COMPLETED.value,
        counted=(Fact.ENTERED | Fact.COMPLETED).value << NUMBER_BITS,
        folder=WATCH_FOLDER,
        watch_on_fork=WATCH_ON_FORK,
        warmed_base=_WARMED_BASE,
        name_length=(length := len(WATCH_FOLDER) + 1 + _NAME_LETTERS),
        last_letter=256 ** (32 - length),
        cheatcodes=CHEATCODE_ADDRESS,
        env_exists=selector_of(b"envExists(string)"),
        set_env=selector_of(b"setEnv(string,string)"),
        write_file=selector_of(b"writeFile(string,string)"),
        write_line=selector_of(b"writeLine(string,string)"),
        assume=selector_of(b"assume(bool)"),
        probe_base=PROBE_BASE,
        canary=CANARY,
        canary_suite=CANARY_SUITE,
        canary_test=CANARY_TEST,
        helpers="".join(f"    {helper}\n" for helper in sorted(helpers)),
    )


def identity(kind: str) -> str:
    """A helper that gives a literal a type."""
    return f"function as_{kind}({kind} value) internal pure returns ({kind}) {{ return value; }}"


def set_to(number: int, artifact: bytes) -> bytes:
    """An artifact's text with the switch in the given position."""
    return artifact.replace(MARKER.encode(), b"%064x" % number)


def wanted_word(marker: bytes, wanted: Collection[int] | None) -> bytes:
    """What stands for a match of WANTED_PATTERN, if these numbers are wanted; with None, all are."""
    first = 256 * int(marker[len(WANTED_PREFIX) :][:4], 16)
    bits = (bit for bit in range(256) if wanted is None or first + bit in wanted)
    return b"%064x" % sum(1 << bit for bit in bits)


def watched(file_name: str) -> tuple[int, int]:
    """The position and the note that a file in WATCH_FOLDER stands for."""
    digits = "".join(f"{ord(letter) - ord('a'):x}" for letter in file_name)
    return divmod(int(digits, 16), 1 << NOTE_BITS)


def is_near_size_limit(code_sizes: Iterable[int], limit: int) -> bool:
    """Whether a mutant could take a contract over the limit. If not, a switched build may lift it."""
    return any(abs(size - limit) < _MUTANT_BYTES for size in code_sizes)


def _wanted_marker(index: int) -> str:
    return f"{WANTED_PREFIX}{index:04x}{_WANTED_SUFFIX}"


def _suffix(path: str) -> str:
    # Each file has its own library, because a plain import brings in every name.
    return hashlib.sha256(path.encode()).hexdigest()[:10]
