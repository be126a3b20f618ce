"""However a campaign is cut up, stopped or resumed, it ends with the verdicts of one fresh run."""

import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
from distributed import Client

from core.solidity import install
from tests.e2e.mutants.support import (
    ADDER,
    CONFIG,
    SOLC,
    command,
    eventually,
    mutate,
    project,
    run,
    suites,
    write,
)

BINARY = "--mutations", "binary-op"


def verdicts(outcome):
    return {mutant["id"]: mutant["status"] for mutant in outcome.mutants}


def reused(outcome):
    ids = outcome.report["config"]["reusedMutants"]
    return {mutant["replacement"] for mutant in outcome.mutants if mutant["id"] in ids}


@pytest.mark.slow
def test_random_edits(tmp_path):
    rng = random.Random(int(os.environ.get("UNDERSTUDY_SEED", 7)))
    step, factor, checks = 1, 2, {"Sum": [(2, 2)], "Scaled": [(0, 0)]}
    any_reused = False
    for _ in range(int(os.environ.get("UNDERSTUDY_EDITS", 3))):
        expected = {
            "Sum": lambda a, b, s=step: a + b + s,
            "Scaled": lambda a, b, s=step, f=factor: (a + b + s) * f,
        }
        files = {
            "foundry.toml": CONFIG,
            "src/Sum.sol": f"contract Sum {{ function f(uint a, uint b) public pure virtual returns (uint) "
            f"{{ return a + b + {step}; }} }}",
            "src/Scaled.sol": 'import "./Sum.sol"; contract Scaled is Sum { function f(uint a, uint b) '
            f"public pure override returns (uint) {{ return super.f(a, b) * {factor}; }} }}",
        }
        for name, inputs in checks.items():
            tests = (
                f"function test_{a}_{b}() public {{ require(new {name}().f({a}, {b}) == "
                f"{expected[name](a, b)}); }}\n"
                for a, b in set(inputs)
            )
            files[f"test/{name}.t.sol"] = (
                f'import "../src/{name}.sol"; contract T {{\n{"".join(sorted(tests))}}}'
            )
        incremental = mutate(write(tmp_path, files), *BINARY)
        any_reused |= bool(reused(incremental))
        found = verdicts(incremental)
        shutil.copytree(tmp_path / "understudy-out", kept := tmp_path.with_name(f"{tmp_path.name}-kept"))
        assert found == verdicts(mutate(tmp_path, *BINARY, "--fresh"))
        shutil.rmtree(tmp_path / "understudy-out")
        kept.rename(tmp_path / "understudy-out")
        edit, inputs = (
            rng.choice(["add", "add", "remove", "step", "factor"]),
            checks[rng.choice(list(checks))],
        )
        if edit == "remove" and len(inputs) > 1:
            inputs.pop(rng.randrange(len(inputs)))
        elif edit in ("add", "remove"):
            inputs.append((rng.randrange(4), rng.randrange(4)))
        step, factor = step + (edit == "step"), factor + (edit == "factor")
    assert any_reused


def test_what_is_reused(tmp_path):
    tests = 'function test_a() public { require(new Adder().add(2, 2) == vm.envUint("SUM")); }\n'
    folder, env = project(tmp_path, ADDER, tests), {"SUM": "4"}
    assert not reused(mutate(folder, *BINARY, env=env))
    again = mutate(folder, *BINARY, env=env)
    assert len(reused(again)) == 5
    assert "Building" not in again.err
    project(folder, ADDER, tests + "function test_b() public { require(new Adder().add(2, 3) == 5); }\n")
    added = mutate(folder, *BINARY, env=env)
    assert reused(added) == {"a - b", "a / b", "a % b"}
    assert set(added.statuses.values()) == {"Killed"}
    assert "test_a()" in mutate(folder, *BINARY, env={"SUM": "5"}, expect=3).err
    with closing(sqlite3.connect(folder / "understudy-out/results.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "from a later Understudy" in mutate(folder, *BINARY, env=env, expect=2).err


def test_data_files_count_and_ffi_is_never_reused(tmp_path):
    tests = """
        function test_data() public {
            uint n = bytes(vm.readFile("n")).length;
            require(new Adder().add(n, 2) == n + 2);
        }
        function test_ffi() public { shell("true"); }"""
    config = 'ffi = true\nfs_permissions = [{ access = "read", path = "n" }]'
    folder = write(project(tmp_path, ADDER, tests, config), {"n": "xx"})
    assert mutate(folder, *BINARY).statuses["a * b"] == "Survived"
    assert reused(mutate(folder, *BINARY)) == {"a - b", "a / b", "a % b"}
    assert mutate(write(folder, {"n": "xxx"}), *BINARY).statuses["a * b"] == "Killed"


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    """A project whose mutants take a while, and their verdicts from one uninterrupted run."""
    functions = (
        f"function f{n}(uint a) public pure returns (uint) {{ return a + {n + 2}; }}\n" for n in range(12)
    )
    source = f"contract Code {{ {''.join(functions)} }}"
    # A test that loads an artifact gets a forge process to itself.
    tests = "".join(
        f'function test_{n}() public {{ require(Code(vm.deployCode("Code.sol:Code")).f{n}(2) > {n % 5}); }}\n'
        for n in range(12)
    )
    folder = project(tmp_path_factory.mktemp("slow"), source, tests)
    return folder, verdicts(mutate(folder, *BINARY))


def copy(slow, tmp_path):
    return shutil.copytree(slow[0], tmp_path / "app", ignore=shutil.ignore_patterns("understudy-out"))


def stored(folder):
    try:
        with closing(
            sqlite3.connect(f"file:{folder}/understudy-out/results.sqlite?mode=ro", uri=True)
        ) as database:
            return database.execute("SELECT count(*) FROM verdicts").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def start(folder, *words):
    return subprocess.Popen(command("mutate", *BINARY, *words), cwd=folder, stdout=subprocess.DEVNULL)


@pytest.mark.slow
def test_killed_ten_times(slow, tmp_path):
    folder, rng = copy(slow, tmp_path), random.Random(1)
    for moment in range(10):
        with start(folder, "--jobs", 1) as campaign:
            if moment % 3:
                time.sleep(rng.uniform(0.2, 1.5))
            else:
                eventually(lambda count=stored(folder) + rng.randrange(1, 6): stored(folder) >= count)  # noqa: B008
            campaign.kill()
    outcome = mutate(folder, *BINARY)
    assert verdicts(outcome) == slow[1]
    assert 0 < len(outcome.report["config"]["reusedMutants"]) < len(slow[1])


def test_a_rerun_does_not_take_another_runs_report_for_its_own(slow, tmp_path):
    folder = copy(slow, tmp_path)
    first = verdicts(mutate(folder, *BINARY, "--shard", "1/8"))
    report = (folder / "understudy-out/mutation.json").read_bytes()
    second = verdicts(mutate(folder, *BINARY, "--shard", "2/8"))
    (folder / "understudy-out/mutation.json").write_bytes(report)
    assert verdicts(mutate(folder, *BINARY, "--shard", "2/8")) == second != first


def test_shards_and_two_runs_at_once(slow, tmp_path):
    folder = copy(slow, tmp_path)
    runs = [start(folder, "--shard", f"{index}/2") for index in (1, 2)]
    assert [campaign.wait() for campaign in runs] == [0, 0]
    for index in 1, 2:  # from the verdicts that the two stored side by side
        assert "Building" not in mutate(folder, *BINARY, "--shard", f"{index}/2").err
        shutil.copy(folder / "understudy-out/mutation.json", tmp_path / f"{index}.json")
    merge = ["understudy", "merge", "1.json"]
    assert verdicts(run(tmp_path, [*merge, "2.json"])) == slow[1]
    assert "missing shards: 2/2" in run(tmp_path, merge, expect=2).err
    assert "same shard" in run(tmp_path, [*merge, "1.json"], expect=2).err
    mutate(folder, *BINARY, "--shard", "2/2", "-n", 20)
    assert "different campaigns" in run(tmp_path, [*merge, "app/understudy-out"], expect=2).err


def test_a_time_budget(slow, tmp_path):
    outcome = mutate(copy(slow, tmp_path), *BINARY, "--time-budget", "0.1s", "--fail-under", 50, expect=1)
    assert set(outcome.statuses.values()) == {"Pending"}
    assert (
        verdicts(mutate(outcome.folder, *BINARY, "--time-budget", "1h30m", "-n", 5)).items()
        <= slow[1].items()
    )


def test_dask_with_a_lost_worker(slow, tmp_path):
    secret = "0xSECRETsecretSECRET"
    folder = copy(slow, tmp_path)
    write(
        folder,
        {
            ".env": f"KEY={secret}",
            "foundry.toml": CONFIG + f'[rpc_endpoints]\nmain = "https://x.invalid/{secret}"',
        },
    )
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", tmp_path / "scheduler.json"]
    with ExitStack() as cleanup:

        def launch(module, *words, **options):
            child = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{module}", *common, *words], **options
            )
            cleanup.enter_context(child)
            cleanup.callback(child.kill)
            return child

        launch("dask_scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        homes = [tmp_path / f"worker-{n}" for n in range(2)]
        for home in homes:
            write(home, {"tomli_w.py": "raise SystemExit(9)"})
        words = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        workers = [launch("dask_worker", *words, cwd=h, env=os.environ | {"TMPDIR": str(h)}) for h in homes]
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2)
            address = client.scheduler.address
        campaign = cleanup.enter_context(
            start(folder, "--scheduler", address, "--verify", 2, "--equivalents")
        )
        eventually(lambda: stored(folder) and all(list(home.glob("*/shipped")) for home in homes))
        workers[0].send_signal(signal.SIGKILL)
        assert stored(folder) < len(slow[1])
        assert campaign.wait() == 0
    seconds = json.loads((folder / "understudy-out/mutation.json").read_text())["config"]["seconds"]
    assert {"verifying", "proving equivalents"} <= seconds.keys()
    assert "runs alone: it loads artifacts" in (folder / "understudy-out/debug.log").read_text()
    shipped = [file for file in homes[0].glob("*/shipped/**/*") if file.is_file()]
    assert shipped
    assert not any(secret.encode() in file.read_bytes() for file in shipped)
    assert verdicts(mutate(folder, *BINARY)) == slow[1]
    assert stored(folder) == len(slow[1])


def test_since(tmp_path):
    two = "contract Code {\nfunction f(uint a) public pure returns (uint) { return a + 2; }\n%s}"
    folder = project(tmp_path / "repository/app", two % "", "function test() public { new Code().f(1); }")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-q", ".."], ["add", "."], ["commit", "-qm", "First"]:
        run(folder, [*git, *words])
    assert not mutate(folder, "--since", "HEAD", "--list").out
    write(folder, {"src/Code.sol": two % "function g(uint a) public pure { a--; }\n", "src/New.sol": ADDER})
    places = {line.split("  ")[1] for line in mutate(folder, "--since", "HEAD", "--list").out.splitlines()}
    assert places == {"src/Code.sol:5", "src/New.sol:3"}
    assert "no common ancestor" in mutate(folder, "--since=--output=x", expect=2).err


SLOW_SOLC = f"""#!{sys.executable}
import json, subprocess, sys, time
request = sys.stdin.read() if "--standard-json" in sys.argv else ""
wanted = json.loads(request)["settings"]["outputSelection"] if "evm.bytecode" in request else {{}}
with open("%s", "a") as file:
    print([name for name, outputs in wanted.items() if "evm.bytecode" in str(outputs)], file=file)
time.sleep(bool(wanted))
sys.exit(subprocess.run(["%s", *sys.argv[1:]], input=request, text=True).returncode)
"""


def test_a_build_starts_from_the_users_own_and_then_from_the_kept_one(tmp_path):
    test = "function test_add() public { require(new Adder().add(2, %s); }"
    folder = suites(tmp_path / "app", {"A": (ADDER, test % "2) == 4"), "B": (ADDER, test % "2) == 4")})
    compiled = tmp_path / "compiled"
    # Slow enough to be worth keeping. It notes each request for a suite's code.
    solc = write(tmp_path, {"solc": SLOW_SOLC % (compiled, install.obtain(SOLC).path)}) / "solc"
    solc.chmod(0o755)
    env = {"FOUNDRY_SOLC": str(solc)}

    def suites_compiled(*words):
        compiled.write_text("")
        outcome = mutate(folder, "src/A.sol", *BINARY, *words, env=env)
        return outcome.statuses["a * b"], sorted(re.findall(r"test/(\w)\.t\.sol", compiled.read_text()))

    run(folder, ["forge", "build"], env=env)
    assert suites_compiled() == ("Survived", ["A"])  # only for the switched build
    shutil.rmtree(folder / "out")
    edited = folder / "test/A.t.sol"
    edited.write_text(edited.read_text().replace("2) == 4", "3) == 5"))
    assert suites_compiled() == ("Killed", ["A", "A", "B"])
    (folder / "understudy-out/results.sqlite").unlink()
    assert suites_compiled() == ("Killed", [])


def test_a_retest_builds_and_runs_only_the_edited_tests(tmp_path):
    test = "function test_%s() public { require(new Adder().add(2, %s); }\n"
    helper = 'import "../src/Adder.sol"; contract %s is Adder {}'
    files = {"foundry.toml": CONFIG, "src/Adder.sol": ADDER}
    files |= {f"test/{name}.sol": helper % name for name in ("Used", "Spare")}
    for name in "A", "B":
        files[f"test/{name}.t.sol"] = (
            f'import "./Used.sol"; contract {name} {{\n{test % ("old", "2) == 4")}}}'
        )
    folder, compiled = write(tmp_path / "app", files), tmp_path / "compiled"
    solc = write(tmp_path, {"solc": SLOW_SOLC % (compiled, install.obtain(SOLC).path)}) / "solc"
    solc.chmod(0o755)
    env, edited = {"FOUNDRY_SOLC": str(solc)}, folder / "test/A.t.sol"
    (survivor,) = (m for m in mutate(folder, *BINARY, env=env).mutants if m["replacement"] == "a * b")

    def retest(name, check, expect=0):
        edited.write_text(edited.read_text().removesuffix("}") + test % (name, check) + "}")
        compiled.write_text("")
        outcome = mutate(folder, *BINARY, "--only", survivor["id"], env=env, expect=expect)
        assert "B.t.sol" not in compiled.read_text()
        assert "test_old" not in (folder / "understudy-out/debug.log").read_text()
        return outcome, next(mutant for mutant in outcome.mutants if mutant["id"] == survivor["id"])

    _, again = retest("weak", "2) > 0")
    assert again["coveredBy"] == sorted([*survivor["coveredBy"], "test/A.t.sol:A:test_weak()"])
    edited.write_text('import "./Spare.sol";' + edited.read_text())
    assert retest("strong", "3) == 5")[1]["killedBy"] == ["test/A.t.sol:A:test_strong()"]
    assert "test_red()" in retest("red", "3) == 0", expect=3)[0].err
    # Now the killer goes, so the tests that were left out have to judge it after all.
    write(folder, files)
    assert set(mutate(folder, *BINARY, "--only", survivor["id"], env=env).statuses.items()) >= {
        ("a * b", "Survived")
    }


def test_an_unchanged_rerun_makes_no_mutants_and_the_same_reports(tmp_path):
    source = "contract Pair { uint public a; function f(uint x) public {\r\n a = x;\r\n a += 2;\r\n } }"
    folder = project(tmp_path, source, "function test_f() public { new Pair().f(1); }")
    (folder / "src/Code.sol").write_bytes(source.encode())

    def written(*words):
        outcome, out = mutate(folder, *words), folder / "understudy-out"
        files = (*out.glob("patches/*"), out / "mutation.md", out / "mutation.sarif")
        parts = outcome.out, outcome.report["files"], outcome.report["config"]["about"]
        return "generation" in outcome.report["config"]["seconds"], parts, {f: f.read_bytes() for f in files}

    first, second = written(), written("--jobs", "1")
    assert (first[0], second[0]) == (True, False)
    assert first[1:] == second[1:]
    assert written("-n", "2")[0]
