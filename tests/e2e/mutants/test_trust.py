"""Nothing but the mutant makes a kill, and nothing of a campaign stays behind."""

import json
import os
import re
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.e2e.mutants.support import ADDER, Outcome, command, digest, eventually, mutate, project, run

BINARY = "--mutations", "binary-op"


def when_mutated(script, result=6):
    """A test that runs a shell script only under the mutant that gives this result: 6 for `a * b`."""
    return f'function test_it() public {{ if (new Adder().add(2, 3) == {result}) shell("{script}"); }}'


def test_a_switch_without_effect_is_caught(tmp_path):
    tests = "function test_add() public { require(new Adder().add(2, 2) == 4); }"
    sabotage = (
        "from core.mutation.schemata import switch; switch.set_to = lambda n, a: a\n"
        "import integrations.forge.__main__"
    )
    words = [command()[0], "-c", sabotage, "mutate"]
    assert "switching mutants on has no effect" in run(project(tmp_path, ADDER, tests), words, expect=2).err


def test_a_crash_of_forge_is_no_verdict(tmp_path):
    outcome = mutate(project(tmp_path, ADDER, when_mutated("kill -9 $PPID"), "ffi = true"), *BINARY)
    (crashed,) = [mutant for mutant in outcome.mutants if mutant["replacement"] == "a * b"]
    assert crashed["status"] == "RuntimeError"
    assert "exit code -9" in (tmp_path / f"understudy-out/logs/{crashed['id']}.log").read_text()
    assert "Mutation score: 25.0%" in outcome.out  # of the other four, only a - b reverts


def test_a_timeout_ends_the_whole_process_group(tmp_path):
    tests = when_mutated(f"sleep 600 & echo $! >>{tmp_path}/pids; wait")
    outcome = mutate(project(tmp_path / "app", ADDER, tests, "ffi = true"), *BINARY, "--timeout", 2)
    assert outcome.statuses["a * b"] == "Timeout"
    assert "a * b" in outcome.rebuilt
    assert not any(map(is_alive, map(int, (tmp_path / "pids").read_text().split())))


def test_a_flaky_test_kills_nothing_and_is_named(tmp_path):
    # It passes the three runs with no mutant on, then fails every other time.
    script = f"cd {tmp_path}; echo >>runs; n=$(wc -l <runs); [ $n -gt 3 -a $((n % 2)) = 0 ] && echo bad; true"
    tests = f"""function test_flaky() public {{
        try new Adder().add(2, 2) {{}} catch {{}}
        require(shell("{script}").length == 0);
    }}"""
    outcome = mutate(project(tmp_path / "app", ADDER, tests, "ffi = true"), *BINARY, "--jobs", 1)
    assert set(outcome.statuses.values()) == {"Survived"}
    assert "test_flaky() is flaky" in outcome.err


def test_a_fuzz_input_that_fails_without_the_mutant_is_no_kill(tmp_path):
    # Only a mutant puts 123456789 among the fuzzer's words.
    source = "contract Code { uint public word = 41152263 + 3; }"
    tests = """
        Code code;
        function setUp() public { code = new Code(); }
        /// forge-config: default.fuzz.runs = 5000
        function testFuzz_latent(uint x) public pure { require(x % 1000 != 789 || x / 1000 != 123456); }"""
    config = "fuzz = { dictionary_weight = 100, include_push_bytes = false }"
    outcome = mutate(project(tmp_path, source, tests, config), *BINARY)
    assert outcome.statuses["41152263 * 3"] == "Survived"
    assert "testFuzz_latent(uint256) is flaky" in outcome.err


@pytest.fixture
def broken_node():
    """It refuses every request that has a key in its URL. For the others, it fails on one account."""
    word = "0x" + "00" * 32
    block = dict.fromkeys(["hash", "parentHash", "sha3Uncles", "stateRoot", "mixHash"], word)
    block |= dict.fromkeys(["transactionsRoot", "receiptsRoot"], word)
    block |= dict.fromkeys(["difficulty", "gasUsed", "excessBlobGas", "blobGasUsed"], "0x0")
    block |= dict.fromkeys(["number", "timestamp", "baseFeePerGas"], "0x1")
    block |= {"miner": word[:42], "logsBloom": "0x" + "00" * 256, "gasLimit": "0x1c9c380", "extraData": "0x"}
    block |= {"nonce": word[:18], "transactions": [], "uncles": []}
    answers = dict.fromkeys(["eth_blockNumber", "eth_gasPrice"], "0x1") | {"eth_getBlockByNumber": block}
    answers |= dict.fromkeys(["eth_getBalance", "eth_getTransactionCount"], "0x0")
    answers |= {"eth_chainId": "0x3039", "eth_getCode": "0x", "eth_getStorageAt": word}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "KEY" in self.path:
                return self.send_error(401)
            is_known = request["method"] in answers and "beef" not in str(request.get("params")).lower()
            error = {"error": {"code": -32000 if request["method"] in answers else -32601, "message": "no"}}
            answer = {"result": answers[request["method"]]} if is_known else error
            body = json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_rpc_failure_is_no_kill(tmp_path, broken_node):
    # Under `isolate`, a test sees the second failure as a bare revert.
    tests = f"""function test_fork() public {{
        vm.createSelectFork("{broken_node}");
        uint sum = new Adder().add(2, 3);
        if (sum == 6) vm.createSelectFork("{broken_node}/SECRETKEY");
        if (sum == 8) new Peek().peek();
    }}"""
    source = (
        ADDER + "contract Peek { function peek() public returns (uint) { return address(0xbeef).balance; } }"
    )
    folder = project(tmp_path, source, tests, "isolate = true\nno_storage_caching = true")
    outcome = mutate(folder, *BINARY, env={"NO_PROXY": "127.0.0.1"})
    found = [outcome.statuses[text] for text in ("a * b", "a ** b", "a - b")]
    assert found == ["RuntimeError", "RuntimeError", "Killed"]
    written = "".join(file.read_text("latin-1") for file in (tmp_path / "understudy-out").rglob("*.*"))
    assert "SECRETKEY" not in written + outcome.out + outcome.err


@pytest.mark.parametrize(
    ("config", "writing"),
    [
        (
            "ffi = true",
            'shell("echo x >data/linked/kept.txt; echo x >$PWD/data/new.txt; echo >>src/Code.sol");',
        ),
        ("", 'vm.writeFile("data/linked/kept.txt", "x"); vm.writeFile("data/new.txt", "x");'),
    ],
)
def test_what_a_test_writes_reaches_neither_the_user_nor_the_next_mutant(tmp_path, config, writing):
    tests = f"""function test_writes() public {{
        require(!vm.exists("data/new.txt") && bytes(vm.readFile("data/linked/kept.txt")).length == 4);
        {writing}
        require(new Adder().add(2, 2) == 4);
    }}"""
    permissions = ",".join(f'{{ access = "read-write", path = "{path}" }}' for path in ("data", "../shared"))
    root = project(tmp_path / "app", ADDER, tests, f"fs_permissions = [{permissions}]\n{config}")
    (root / "data").mkdir()
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/kept.txt").write_text("kept")
    (root / "data/linked").symlink_to(tmp_path / "shared")
    before = digest(tmp_path)
    outcome = mutate(root, *BINARY, "--jobs", 1, "--verify", 2)
    assert [text for text, status in outcome.statuses.items() if status == "Survived"] == ["a * b", "a ** b"]
    assert not outcome.report["config"]["flakyTests"]
    assert digest(tmp_path) == before


def test_artifacts_still_switch_after_a_test_that_may_write_to_them(tmp_path):
    tests = """function test_it() public {
        shell("true");
        require(Adder(vm.deployCode("Code.sol:Adder")).add(2, 2) == 4);
    }"""
    outcome = mutate(project(tmp_path, ADDER, tests, "ffi = true"), *BINARY, "--jobs", 1)
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert not outcome.rebuilt


def test_confirming_a_kill_does_not_build_the_mutant_again(tmp_path):
    tests = 'function test_it() public { shell("echo >made"); require(new Adder().add(2, 2) == 4); }'
    outcome = mutate(
        project(tmp_path, ADDER, tests, "ffi = true"), *BINARY, "--strategy", "rebuild", "--jobs", 2
    )
    builds = re.findall(r"/rebuilt/\S*: \S+ build ", (tmp_path / "understudy-out/debug.log").read_text())
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert len(builds) == len(outcome.mutants)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_being_stopped_leaves_nothing_behind(tmp_path, stop):
    root = project(
        tmp_path / "app", ADDER, when_mutated(f"touch {tmp_path}/stuck; sleep 600", 8), "ffi = true"
    )
    before, temp = digest(root), tmp_path / "temp"
    temp.mkdir()
    env = {"TMPDIR": str(temp)}
    words = command("mutate", *BINARY, "--jobs", 1)
    with subprocess.Popen(
        words, cwd=root, env=os.environ | env, stderr=subprocess.PIPE, text=True
    ) as campaign:
        eventually((tmp_path / "stuck").exists)
        workers = psutil.Process(campaign.pid).children(recursive=True)
        campaign.send_signal(stop)
        errors = campaign.communicate()[1]
    assert len(workers) >= 2
    eventually(lambda: not any(is_alive(worker.pid) for worker in workers))
    assert digest(root) == before
    if stop == signal.SIGINT:
        assert campaign.returncode == 130
        assert "partial report" in errors
        statuses = Outcome(130, "", errors, root).statuses
        assert (statuses["a * b"], statuses["a ** b"]) == ("Survived", "Pending")
    else:
        assert list(temp.glob("understudy-*"))
        mutate(root, "--list", env=env)
    assert not list(temp.glob("understudy-*"))


def test_the_output_folder_ignores_itself_and_can_be_reused(tmp_path):
    root = project(tmp_path, ADDER, "function test_add() public { new Adder().add(2, 2); }")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    for count in 1, 2:
        mutate(root, "--outdir", "reports/mutants", "-n", count)
        report = json.loads((root / "reports/mutants/mutation.json").read_text())
        assert len(report["files"]["src/Code.sol"]["mutants"]) == count
    assert "reports" not in subprocess.check_output(["git", "status", "--short"], cwd=root, text=True)
