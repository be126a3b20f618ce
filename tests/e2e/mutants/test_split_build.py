"""A build in parts gives the code that solc gives."""

import json
import subprocess

from core.solidity import install
from core.solidity.split_build import answer_in_parts
from core.solidity.yul_objects import CODE_OUTPUTS
from tests.e2e.mutants.support import ADDER, SOLC, mutate, project

SOURCES = {
    "Parts.sol": """
        library Outside { function twice(uint x) external pure returns (uint) { return 2 * x; } }
        interface Empty { function f() external; }
        contract Leaf {
            uint immutable start;
            constructor(uint given) { start = given; }
            function f(uint x) external view returns (uint) { require(x > 1, "{ ( //"); return x + start; }
        }
        contract Linked { function f(uint x) external pure returns (uint) { return Outside.twice(x); } }
        contract Factory { function make() external returns (Leaf) { return new Leaf(1); } }""",
    "Users.sol": """import "Parts.sol";
        contract Deep { function f() external returns (Leaf) { return new Factory().make(); } }
        contract Linking { Linked linked = new Linked(); function f() external { linked = new Linked(); } }
        contract Copying {
            function f() external pure returns (bytes memory) { return type(Factory).runtimeCode; }
        }""",
}
OUTPUTS = ["abi", "metadata", *CODE_OUTPUTS]


def build(version, sources, *, via_ir, cores):
    """The answer, and the requests that it took. With no cores, solc's own."""
    solc, asked = install.obtain(version), []

    def ask(request):
        asked.append(request)
        done = subprocess.run([solc.path, "--standard-json"], input=json.dumps(request).encode(), stdout=-1)
        return json.loads(done.stdout)

    request = {
        "language": "Solidity",
        "sources": {name: {"content": text} for name, text in sources.items()},
        "settings": {
            "viaIR": via_ir,
            "optimizer": {"enabled": True},
            "metadata": {"bytecodeHash": "none"},
            "outputSelection": {"*": {"": ["ast"], "*": OUTPUTS}},
        },
    }
    return answer_in_parts(request, ask, version, cores) if cores else ask(request), asked


def test_files_built_apart_give_the_same_answer():
    sources = {name: text + "\n" * 60_000 for name, text in SOURCES.items()}
    whole, _ = build((0, 8, 28), sources, via_ir=False, cores=0)
    parts, asked = build((0, 8, 28), sources, via_ir=False, cores=4)
    assert len(asked) == 2
    assert parts == whole


def test_via_ir_compiles_each_contract_once():
    version = 0, 8, 19  # it optimises twice
    whole, _ = build(version, SOURCES, via_ir=True, cores=0)
    parts, asked = build(version, SOURCES, via_ir=True, cores=2)

    def code(answer, file, name, part="bytecode"):
        return answer["contracts"][file][name]["evm"][part]

    for name in "Outside", "Empty", "Leaf", "Linked":
        assert parts["contracts"]["Parts.sol"][name]["abi"] == whole["contracts"]["Parts.sol"][name]["abi"]
        assert code(parts, "Parts.sol", name) == code(whole, "Parts.sol", name)
    leaves = (code(answer, "Parts.sol", "Leaf", "deployedBytecode") for answer in (parts, whole))
    assert next(leaves)["immutableReferences"] == next(leaves)["immutableReferences"] != {}
    assert code(parts, "Parts.sol", "Leaf")["object"] in code(parts, "Parts.sol", "Factory")["object"]
    assert code(parts, "Parts.sol", "Factory")["object"] in code(parts, "Users.sol", "Deep")["object"]
    assert code(parts, "Users.sol", "Linking") == code(whole, "Users.sol", "Linking")
    runtime = code(parts, "Parts.sol", "Factory", "deployedBytecode")["object"]
    assert runtime in code(parts, "Users.sol", "Copying")["object"]
    texts = [request["sources"]["ir"]["content"] for request in asked if request["language"] == "Yul"]
    assert all(text.startswith('object "Leaf_') for text in texts if 'object "Leaf_' in text)


def test_an_error_is_solcs_own():
    names = [f"v{number}" for number in range(20)]
    declaring = "".join(f"uint {name} = held[{number}]++; " for number, name in enumerate(names))
    sources = {
        "Deep.sol": "contract Deep { uint[20] held; function f() external returns (uint) {"
        f"assembly {{ mstore(0, 1) }} {declaring} held[0] = {' + '.join(names)}; "
        f"return {' * '.join(names)}; }} }} contract User {{ Deep deep = new Deep(); }}"
    }
    whole, parts = (build((0, 8, 28), sources, via_ir=True, cores=cores)[0] for cores in (0, 2))
    assert "too deep" in parts["errors"][0]["message"]
    assert parts["errors"] == [error for error in whole["errors"] if error["severity"] == "error"]


def test_forge_takes_a_build_in_parts(tmp_path):
    real = install.obtain(SOLC).path
    # Only a native compiler gets its build split.
    launcher = tmp_path / "solc"
    install.write_launcher(
        launcher, "Version: 0.8.28+commit.7893614a\n", f'tee -a {tmp_path}/asked | {real} "$@"'
    )
    tests = "function test_add() public { require(new Adder().add(2, 3) == 5); }"
    folder = project(tmp_path / "app", ADDER, tests, "via_ir = true\noptimizer = true")
    outcome = mutate(folder, "--mutations", "binary-op", env={"FOUNDRY_SOLC": str(launcher)})
    assert (set(outcome.statuses.values()), outcome.rebuilt) == ({"Killed"}, set())
    assert 'data \\"Adder_' in (tmp_path / "asked").read_text()
