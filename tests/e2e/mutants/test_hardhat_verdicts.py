"""Hardhat projects in which a shortcut could give another verdict than an edit and `hardhat test`.

Starting Hardhat is slow, so each project holds several shapes. Each statement has one mutant: its deletion.
"""

import json
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from core.campaign.programs import Rebuilt
from core.campaign.sandbox.pins import init_code_hash
from core.campaign.trial import Problem, Trial
from core.solidity.keccak import keccak256
from core.solidity.source import Source
from core.support import process
from core.support.redaction import Redactor
from integrations.hardhat import javascript
from integrations.hardhat.arguments import driver_options
from integrations.hardhat.builder import HardhatBuilder
from integrations.hardhat.project import HardhatProject
from tests.e2e.mutants.support import HEADER, compilation, eventually, write
from tests.e2e.mutants.test_hardhat import CONFIG, EXAMPLES, hardhat, project

DELETIONS = "--mutations", "delete-expression"
KEY = "0x59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d"
API_KEY = "Zq8WnB3xVt7KpLm2RcYd"
# The receiver fits in a stipend, but not with a probe. Then the test passes without reaching `paid`.
STIPEND = """
contract Receiver { receive() external payable { uint spent; spent = 1; } }
contract Payer {
    bool public paid;
    function pay(address payable to) public returns (bool isOwed) {
        if (!to.send(0)) return true;
        paid = true;
    }
}
"""


def by_statement(outcome):
    """The mutants, by the statement that they delete."""
    found = {}
    for file in outcome.report["files"].values():
        lines = file["source"].split("\n")
        for mutant in file["mutants"]:
            start, end = mutant["location"]["start"], mutant["location"]["end"]
            found[lines[start["line"] - 1][start["column"] - 1 : end["column"] - 1]] = mutant
    return found


def statuses(outcome):
    return {statement: mutant["status"] for statement, mutant in by_statement(outcome).items()}


def listed(outcome, name):
    ids = outcome.report["config"][name]
    return {statement for statement, mutant in by_statement(outcome).items() if mutant["id"] in ids}


def setter(name):
    return f"contract {name} {{ bool public is{name}; function set() public {{ is{name} = true; }} }}\n"


def setting(name, check):
    """A test that calls `set`, and then runs `check` with the getter's `value` and the `receipt`."""
    return f"""it("sets {name}", async function () {{
        const code = await ethers.deployContract("{name}");
        const receipt = await (await code.set()).wait();
        const value = await code.is{name}();
        {check}
    }});"""


def hash_under_hardhat_2(path, text, name):
    settings = {"evmVersion": "paris", "outputSelection": {"*": {"*": ["evm.bytecode.object"]}}}
    request = {"language": "Solidity", "sources": {path: {"content": text}}, "settings": settings}
    output = process.run([compilation().solc.path, "--standard-json"], stdin=json.dumps(request)).stdout
    return init_code_hash(json.loads(output)["contracts"][path][name]["evm"]["bytecode"]["object"])


@pytest.mark.parametrize("gas", [21_000, 6_000_011, 29_999_999])
@pytest.mark.parametrize("way", ["low", "high"])
def test_a_distorted_receipt_keeps_its_fee_in_numbers_that_web3_can_read(gas, way):
    script = """const [, file, way, gasUsed] = process.argv;
        const distortion = require(file);
        distortion.start(way);
        const receipt = { gasUsed, effectiveGasPrice: 1875000001 };
        distortion.respond("eth_getTransactionReceipt", receipt).then(({ data }) => console.log(data));"""
    file = Path(javascript.__file__).with_name("node") / "distortion.cjs"
    told = json.loads(process.run(["node", "-e", script, file, way, str(gas)]).stdout)["result"]
    used, price = (int(told[name], 16) for name in ("gasUsed", "effectiveGasPrice"))
    assert used * price == gas * 1875000001
    assert max(used, price) < 2**53
    assert used != gas


def test_pins_stipends_skipped_tests_and_secrets(tmp_path):
    pair = HEADER + "contract Pair { uint public a; uint b; function set() public { a = 1; b = 1; } }"
    pin = hash_under_hardhat_2("contracts/Pair.sol", pair, "Pair")
    source = f"""import "./Pair.sol"; {STIPEND} {setter("Asleep")}
        contract Factory {{ function pin() public pure returns (bytes32) {{ return 0x{pin}; }} }}"""
    tests = {
        "pins": """it("knows the pair", async () => {
            const real = ethers.keccak256((await ethers.getContractFactory("Pair")).bytecode);
            assert.equal(real, require("../pin.js"));
            assert.equal(real, await (await ethers.deployContract("Factory")).pin());
            const pair = await ethers.deployContract("Pair");
            await pair.set();
            const { accounts } = hre.userConfig.networks.live;
            const said = `ECONNREFUSED ${"x".repeat(460)} ${accounts} ${hre.userConfig.etherscan.apiKey}`;
            assert(await pair.a(), said);
        });""",
        "stipend": """it("pays or owes", async () => {
            const payer = await ethers.deployContract("Payer");
            const receiver = await ethers.deployContract("Receiver");
            if (await payer.pay.staticCall(receiver)) return;
            await payer.pay(receiver);
            assert(await payer.paid());
        });""",
        "asleep": setting("Asleep", "if (value) this.skip(); assert.fail();"),
    }
    config = f'networks: {{ live: {{ url: "http://127.0.0.1:1", accounts: ["{KEY}"] }} }},'
    project(tmp_path, tests, source, f'{config} etherscan: {{ apiKey: "{API_KEY}" }}')
    write(tmp_path, {"contracts/Pair.sol": pair, "pin.js": f'module.exports = "0x{pin}";'})
    outcome = hardhat(tmp_path, *DELETIONS)
    found = statuses(outcome)
    assert (found["a = 1"], found["b = 1"]) == ("Killed", "Survived")
    assert found["paid = true"] == found["isAsleep = true"] == "Killed"
    assert listed(outcome, "rebuiltMutants").isdisjoint({"a = 1", "isAsleep = true"})
    assert by_statement(outcome)["a = 1"]["statusReason"].endswith("x <secret> <secret>")


@pytest.mark.slow
def test_bounds_on_gas_and_code_size_are_judged_on_rebuilds(tmp_path):
    # Twin is what each mutant becomes. Only on the switched build would a mutant still be above it.
    template = "contract %s { function set() public { uint n; %s; } }"
    names = "Gas", "Estimate", "Size", "Init"
    source = "".join(template % (name, f"n = msg.data.length * 3 + {i}") for i, name in enumerate(names, 1))
    helper = """const measures = {
            Gas: async (code) => (await (await code.set()).wait()).gasUsed,
            Estimate: (code) => code.set.estimateGas(),
            Size: async (code) => (await code.getDeployedCode()).length,
        };
        module.exports = (name) => it("is above its twin", async () => {
            const measure = async (contract) => measures[name](await ethers.deployContract(contract));
            require("assert")(await measure(name) > await measure("Twin"));
        });"""
    tests = {name: f'require("../helper.js")("{name}");' for name in names}
    tests["Init"] = """it("is above its twin", async () => {
        const size = async (name) => (await ethers.getContractFactory(name)).bytecode.length;
        assert(await size("Init") > await size("Twin"));
    });"""
    project(tmp_path, tests, source)
    write(tmp_path, {"helper.js": helper, "contracts/Twin.sol": template % ("Twin", "assert(true)")})
    outcome = hardhat(tmp_path, "contracts/Code.sol", *DELETIONS)
    killers = [mutant.get("killedBy") for mutant in by_statement(outcome).values()]
    assert killers == [[f"test/{name}.js:mocha:is above its twin"] for name in names]


@pytest.mark.parametrize(
    ("text", "measures"),
    [
        ("expect(artifact.bytecode.length).gt(9);", True),
        ("const code = Pool.deployedBytecode;\nassert((code.length - 2) / 2 > 9);", True),
        ("const { bytecode: code } = pool;\nassert(ethers.dataLength(code) > 9);", True),
        ("await factory.deploy(artifact.bytecode, owners.length);", False),
        ("const pool = await deploy(Pool.bytecode);\nassert((await pool.owners()).length);", False),
    ],
)
def test_a_bound_on_an_artifact_is_found_in_the_text(text, measures):
    assert javascript.measures_artifact(text) is measures


def test_a_random_input_that_fails_anyway_kills_nothing(tmp_path):
    # The first test is unlucky whenever its mutant is on, and then with those numbers for ever.
    unlucky = f"""const [fs, file] = [require("fs"), "{tmp_path}/unlucky"];
        const drawn = [Math.random(), ethers.Wallet.createRandom().address, crypto.randomUUID()].join();
        if (!value) fs.appendFileSync(file, drawn);
        assert(!fs.existsSync(file) || !fs.readFileSync(file, "utf8").includes(drawn));"""
    tests = {"a": setting("Unlucky", unlucky), "b": setting("Sound", "assert(value, `${Math.random()}`);")}
    outcome = hardhat(project(tmp_path / "project", tests, setter("Unlucky") + setter("Sound")), *DELETIONS)
    assert statuses(outcome)["isUnlucky = true"] != "Killed" == statuses(outcome)["isSound = true"]
    assert outcome.report["config"]["flakyTests"] == ["test/a.js:mocha:*"]


@pytest.mark.slow
def test_stored_verdicts_last_as_long_as_what_their_tests_read(tmp_path):
    estimate = 'await (await ethers.deployContract("Guess")).set.estimateGas();'
    tests = {
        "a": setting("Variable", 'if (process.env["BE_" + "STRICT"]) assert(value);'),
        "b": setting("Helped", 'require(`./${"c"}.js`)(value);'),
        "c": 'module.exports = () => {}; it("holds a helper", () => {});',
        "d": setting("Plain", f"assert(value); {estimate}"),
        "e": setting("Late", "assert(value || !process.env.BE_STRICT);"),
    }
    project(tmp_path, tests, "".join(map(setter, ["Late", "Variable", "Helped", "Plain", "Guess", "Unused"])))
    first = hardhat(tmp_path, *DELETIONS, env={"GITHUB_RUN_ID": "1"})
    assert list(statuses(first).values()) == [*["Survived"] * 3, "Killed", "Survived", "NoCoverage"]
    write(tmp_path, {"test/c.js": tests["c"].replace("() => {};", 'require("assert");')})
    second = hardhat(tmp_path, *DELETIONS, env={"GITHUB_RUN_ID": "2", "BE_STRICT": "1"})
    assert list(statuses(second).values()) == [*["Killed"] * 4, "Survived", "NoCoverage"]
    assert listed(second, "reusedMutants") == {"isPlain = true"}


def test_a_program_that_the_config_asks_counts_by_its_answer(tmp_path):
    asking = f'strict: require("child_process").execSync("cat {tmp_path}/answer").toString(),'
    asking += 'likeYargs: require("fs").readdirSync(require.main.path).length,'
    tests = {"a": setting("Asked", "assert(value || !hre.userConfig.strict);")}
    root = tmp_path / "app"
    project(root, tests, setter("Asked"), asking)
    found = []
    for answer in "", "", "yes":
        (tmp_path / "answer").write_text(answer)
        outcome = hardhat(root, *DELETIONS, "--jobs", 1)
        found.append((*statuses(outcome).values(), bool(listed(outcome, "reusedMutants"))))
    assert found == [("Survived", False), ("Survived", True), ("Killed", False)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def hardhat_node(folder):
    port = free_port()
    words = ["node", "node_modules/hardhat/internal/cli/cli.js", "node", "--hostname", "127.0.0.1"]
    with (
        (folder / "node.log").open("w") as log,
        subprocess.Popen([*words, "--port", str(port)], cwd=folder, stdout=log) as node,
    ):
        try:
            eventually(lambda: "Started HTTP" in (folder / "node.log").read_text())
            yield f"http://127.0.0.1:{port}"
        finally:
            node.kill()


@pytest.mark.slow
def test_a_shared_node_a_pause_and_a_crash_of_the_compiler_kill_nothing(tmp_path):
    # Once, with the mutant on, this freezes the campaign and itself for longer than Mocha waits.
    pause = f"""assert.equal(receipt.blockNumber, 2);
        const [fs, marker] = [require("fs"), "{tmp_path}/paused"];
        if (value || fs.existsSync(marker)) return;
        fs.writeFileSync(marker, "");
        this.timeout(1000);
        process.kill(process.ppid, "SIGSTOP");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
        process.kill(process.ppid, "SIGCONT");"""
    crash = """subtask("compile:solidity:solc:run", ({ input }, _, runSuper) =>
        JSON.stringify(input).includes("isCrash = true")
            ? runSuper()
            : { errors: [{ severity: "error", type: "Exception", message: "", formattedMessage: "" }] });"""
    folder = project(
        tmp_path / "project", {"a": setting("Paused", pause)}, setter("Paused") + setter("Crash")
    )
    with hardhat_node(project(tmp_path / "node", {})) as url:
        write(folder, {"hardhat.config.js": CONFIG % f'networks: {{ shared: {{ url: "{url}" }} }}' + crash})
        outcome = hardhat(folder, *DELETIONS, "--", "--network", "shared")
    assert statuses(outcome) == {"isPaused = true": "Survived", "isCrash = true": "RuntimeError"}
    assert (tmp_path / "paused").exists()
    assert not outcome.report["config"]["flakyTests"]


SUITES = """
import "../contracts/Code.sol";
interface Vm { function skip(bool) external; }
// The fuzzer finds this input only where a mutant leaves it in storage.
function isUnlucky(uint x) pure returns (bool) { return keccak256(abi.encode(x)) == 0x%s; }
contract Trap { bool public isSprung; function poke(uint x) public { if (isUnlucky(x)) isSprung = true; } }
contract Latent {
    Trap trap;
    function setUp() public { new Seeded().set(); trap = new Trap(); }
    function targetContracts() public view returns (Trap[] memory all) { (all = new Trap[](1))[0] = trap; }
    function testFuzz(uint x) public pure { require(!isUnlucky(x)); }
    function invariant_safe() public view { require(!trap.isSprung()); }
}
contract Fixtures {
    Listed listed = new Listed();
    function fixtureN() public view returns (uint[] memory all) { (all = new uint[](1))[0] = listed.first(); }
    function testFuzz(uint n) public pure {}
}
contract Sound {
    function testFuzz(uint x) public { Fuzzed code = new Fuzzed(); code.set(x); require(code.value() == x); }
    function test_asleep() public {
        Asleep code = new Asleep();
        code.set();
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).skip(code.isAsleep());
        revert();
    }
    function test_stipend() public {
        Payer payer = new Payer();
        require(payer.pay(payable(new Receiver())) || payer.paid());
    }
}
contract Invariant {
    Twins twins;
    function setUp() public { twins = new Twins(); }
    function invariant_equal() public view { require(twins.left() == twins.right()); }
}
"""


def test_solidity_tests_of_hardhat_3(tmp_path):
    source = f"""{STIPEND} {setter("Asleep")}
        contract Fuzzed {{ uint public value; function set(uint x) public {{ value = x; }} }}
        contract Seeded {{
            bytes32 seed = keccak256(abi.encode(1));
            function set() public {{ seed = 0; }}
        }}
        contract Listed {{ function first() public pure returns (uint n) {{ n = 7; }} }}
        contract Twins {{
            uint public left; uint public right;
            function step() public {{ uint unused = ++left; right = unused; }}
        }}"""
    unlucky = keccak256(bytes.fromhex(keccak256((1).to_bytes(32))))
    files = {
        "package.json": '{"type": "module"}',
        "hardhat.config.js": """const fuzz = { dictionaryWeight: 100, includePushBytes: false };
            const invariant = { ...fuzz, runs: 2, depth: 200 };
            export default { solidity: "0.8.28", test: { solidity: { fuzz, invariant } } };""",
        "contracts/Code.sol": source,
        "test/Code.t.sol": SUITES % unlucky,
    }
    (write(tmp_path, files) / "node_modules").symlink_to(EXAMPLES / "v3/node_modules")
    outcome = hardhat(tmp_path, *DELETIONS)
    killers = {statement: mutant.get("killedBy") for statement, mutant in by_statement(outcome).items()}
    assert {statement: found for statement, found in killers.items() if found} == {
        "paid = true": ["test/Code.t.sol:Sound:test_stipend()"],
        "isAsleep = true": ["test/Code.t.sol:Sound:test_asleep()"],
        "value = x": ["test/Code.t.sol:Sound:testFuzz(uint256)"],
        "right = unused": ["test/Code.t.sol:Invariant:invariant_equal()"],
    }
    latent = [f"test/Code.t.sol:Latent:{name}" for name in ("invariant_safe()", "testFuzz(uint256)")]
    assert outcome.report["config"]["flakyTests"] == latent
    assert statuses(outcome)["seed = 0"] == statuses(outcome)["n = 7"] == "Survived"
    assert listed(outcome, "rebuiltMutants").isdisjoint({"value = x", "right = unused"})


def test_a_value_from_a_keystore_is_blanked(tmp_path):
    config = f"""import mocha from "@nomicfoundation/hardhat-mocha";
        import {{ configVariable }} from "hardhat/config";
        const handlers = async () => ({{ fetchValue: async () => "0x" + "{KEY[2:]}" }});
        const hookHandlers = {{ configurationVariables: async () => ({{ default: handlers }}) }};
        const accounts = [{{ privateKey: configVariable("DEPLOYER"), balance: 1n }}];
        export default {{
            solidity: "0.8.28",
            plugins: [mocha, {{ id: "keystore", hookHandlers }}],
            networks: {{ funded: {{ type: "edr-simulated", accounts }} }},
        }};"""
    test = """import { config } from "hardhat";
        const [{ privateKey }] = config.networks.funded.accounts;
        it("tells", async () => { throw Error(`${await privateKey.get()}!`); });"""
    files = {"package.json": '{"type": "module"}', "hardhat.config.js": config, "test/a.js": test}
    write(tmp_path, files | {"contracts/Code.sol": setter("Code")})
    (tmp_path / "node_modules").symlink_to(EXAMPLES / "v3/node_modules")
    assert "<secret>!" in hardhat(tmp_path, expect=3).err


def test_a_rebuild_with_no_tests_compiles_and_an_outage_is_no_failure(tmp_path):
    check = f'if (!value) await fetch("http://127.0.0.1:{free_port()}");'
    folder = project(tmp_path / "project", {"a": setting("Code", check)}, setter("Code"))
    (tmp_path / "scratch").mkdir()
    opened = HardhatProject(
        folder, driver_options(folder, []) | {"major": 2}, tmp_path / "scratch", Redactor(folder)
    )
    opened.build_and_find([])
    plain, source = HardhatBuilder(opened, list, jobs=1).build_plain(), opened.read("contracts/Code.sol")

    def problem(statement, tests):
        mutated = Source(source.path, source.text.replace("isCode = true", statement))
        return plain.runner.new_worker().run([Trial(Rebuilt(mutated), tests)])[0].problem

    assert problem("isCode = 2", []) is Problem.COMPILER
    assert problem("isCode = false", plain.suites) is Problem.TOOLING
