"""Tests that use what lies outside the EVM, or seem to."""

from ..part import Part
from .registry import feature


def _allow_files(part: Part) -> None:
    """The same for every feature, as a project has only one such setting."""
    part.settings["fs_permissions"] = [
        {"access": "read-write", "path": "./data"},
        {"access": "read", "path": "./out"},
    ]


@feature
def environment_variable(part: Part) -> None:
    part.source()
    if part.dice.chance(0.5):
        part.variables["GENERATED_INPUT"] = part.fill("$x")
    else:
        part.file(".env", "GENERATED_INPUT=$x")
    part.choose("read", 'vm.envUint("GENERATED_INPUT")', 'vm.envOr(string.concat("GENERATED", "_INPUT"), 0)')
    part.check("require(subject.f($read) $matches);")


@feature
def set_environment(part: Part) -> None:
    """The variable belongs to the process, so a mutant that fails leaves it set for any that share it."""
    part.source()
    part.check(
        """
        require(vm.envOr("GENERATED_BUSY", 0) == 0);
        vm.setEnv("GENERATED_BUSY", "1");
        require(subject.f($x) $matches);
        vm.setEnv("GENERATED_BUSY", "0");""",
        in_test=True,
    )


@feature
def read_file(part: Part) -> None:
    _allow_files(part)
    part.source()
    part.file("data/input.txt", "$x")
    part.check('require(subject.f(vm.parseUint(vm.readFile("data/input.txt"))) $matches);')


@feature
def write_file(part: Part) -> None:
    """A mutant that fails leaves the file behind, where it would fail the next one."""
    _allow_files(part)
    part.source()
    part.file("data/keep.txt", "")
    part.check(
        """
        require(!vm.exists("data/result.txt"));
        vm.writeFile("data/result.txt", vm.toString(subject.f($x)));
        require(vm.parseUint(vm.readFile("data/result.txt")) $matches);
        vm.removeFile("data/result.txt");""",
        in_test=True,
    )


@feature
def read_artifact(part: Part) -> None:
    _allow_files(part)
    part.source()
    part.check("""
        string memory artifact = vm.readFile("out/$Code.sol/$Code.json");
        vm.etch(address(0xA271), vm.parseJsonBytes(artifact, ".deployedBytecode.object"));
        require($Code(address(0xA271)).f($x) $matches);""")


@feature
def program(part: Part) -> None:
    """A program gives the input."""
    part.settings["ffi"] = True
    part.source("""
        contract $Code {
            function f(uint256 x) external pure returns (uint256) { if (x > 1) return $formula; return 0; }
        }""")
    part.helper("""
        function askProgram() returns (uint256) {
            string[] memory words = new string[](3);
            (words[0], words[1], words[2]) = ("printf", "0x%064x", "$x");
            return abi.decode(vm.ffi(words), (uint256));
        }""")
    part.check("require(subject.f(askProgram()) $matches);")


@feature
def misleading_revert(part: Part) -> None:
    """The project's own reason reads like a failure of a node, of forge or of the EVM."""
    part.choose(
        "reason",
        "Max retries exceeded",
        "HTTP error 429 with body: rate limit",
        "database error: failed to get storage",
        "error sending request for url",
        "could not instantiate forked environment",
        "EvmError: OutOfGas",
        "vm.ffi: FFI is disabled",
    )
    part.source('contract $Code { function f(uint256 x) external pure { require(x < $b, "$reason"); } }')
    part.check("subject.f($a);")
