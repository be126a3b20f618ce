"""Findings, and an auditor's own work on them."""

import json
import re
import shutil

import pytest

from core.report import wording
from core.report.findings import findings_in
from integrations.campaign.reports import read_folder
from tests.e2e.mutants.support import ADDER, mutate, run, suites, write

VAULT = """
contract Vault {
    event Staked(address who, uint amount);
    address owner = msg.sender;
    uint public fee; uint public cap = 100; uint public total; uint public unlock;
    modifier onlyOwner() { require(msg.sender == owner); _; }
    function stake(uint amount) external {
        require(amount <= cap, "over the cap");
        total += amount;
        emit Staked(msg.sender, amount);
    }
    function unstake(uint amount) external returns (uint) {
        if (block.timestamp < unlock) {
            amount -= penalty(amount);
            fee += 1;
        }
        return amount;
    }
    function penalty(uint amount) private pure returns (uint) { return amount * 3 / 10; }
    function share(uint amount) external pure returns (uint) { return amount * 7 / 10; }
    function sweep(address payable to) external onlyOwner { to.transfer(0); }
    function setCap(uint next) external onlyOwner { cap = next; }
}"""
TESTS = """
    Vault vault = new Vault();
    function test_stake() public { vault.stake(5); vault.stake(3); require(vault.total() == 8); }
    function test_cap() public { require(vault.cap() == 100); vm.expectRevert(); vault.stake(500); }
    function test_unstake() public { require(vault.unstake(9) == 9); }
    function test_share() public { require(vault.share(1000) == 700); }
    function test_owner() public {
        vault.sweep(payable(address(99))); vault.setCap(7); require(vault.cap() == 7);
    }"""
ADDS = "function test_add() public { require(new Adder().add(2, 2) == 4); }"
DISMISSED = "understudy-dismissed.toml"


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("findings") / "my app"
    return mutate(suites(folder, {"Vault": (VAULT, TESTS), "Adder": (ADDER, ADDS)}))


@pytest.fixture
def folder(campaign, tmp_path):
    return shutil.copytree(campaign.folder, tmp_path / "my app")


def understudy(folder, *words, expect=0):
    return run(folder, ["understudy", *words], expect)


def findings(folder):
    """By what each says is untested, the worst first."""
    results = read_folder(folder / "understudy-out")[0]
    return {wording.what_is_untested(finding): finding for finding in findings_in(results)}


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


GUARD = "Nothing tests that `onlyOwner` guards `sweep` and `setCap`."
EARLY = "No test runs `unstake` when `block.timestamp < unlock` is true."
ROUNDING = "In `share`, no test pins down the rounding in its result."
BOUND = "Not every case of `amount <= cap` in `stake` is tested."
EVENT = "No test expects `stake` to emit `Staked`."


def test_survivors_are_grouped_explained_and_ordered(campaign):
    found = findings(campaign.folder)
    order = [list(found).index(sentence) for sentence in (GUARD, EARLY, ROUNDING, BOUND, EVENT)]
    assert order == sorted(order) and order[0] == 0
    assert [wording.label(f) for f in found.values()][-1] == "likely equivalent"
    assert found[EARLY].functions == ["unstake", "penalty"]
    assert {"false", "assert(true)", "amount / 10 * 3"} <= {m.replacement for m in found[EARLY].verdicts}
    undetected = [m["id"] for m in campaign.mutants if m["status"] in ("Survived", "NoCoverage")]
    assert sorted(m.id for finding in found.values() for m in finding.verdicts) == sorted(undetected)
    for why in (
        "No test reaches this code.",
        "It is reached by `test_share`, but never differs. It would if `10` does not divide `amount` evenly.",
        "but never differs. It would if `amount` equals `cap`.",
        "It differs in `test_add`, and nothing checks the result.",
    ):
        assert why in campaign.out


def test_every_report_has_the_same_findings(campaign, folder):
    found, outdir = findings(folder), folder / "understudy-out"
    ids = [finding.id for finding in found.values()]
    texts = [(outdir / f"mutation.{kind}").read_text() for kind in ("md", "html", "sarif")]
    for text in campaign.out, understudy(folder, "report").out, *texts:
        assert list(dict.fromkeys(re.findall(r"\bf-[0-9a-f]{8}\b", text))) == ids
    levels = dict(zip(found, (r["level"] for r in json.loads(texts[2])["runs"][0]["results"]), strict=True))
    assert [levels[sentence] for sentence in (GUARD, BOUND, EVENT)] == ["error", "warning", "note"]
    shown = understudy(folder, "show", found[EARLY].id).out
    assert all(mutant.id in shown for mutant in found[EARLY].verdicts)
    assert found[EARLY].id in understudy(folder, "show", found[EARLY].lead.id).out


def test_a_dismissal_outlasts_edits_elsewhere_until_it_is_stale(folder):
    found, source = findings(folder), folder / "src/Vault.sol"
    guard, bound = found[GUARD].id, found[BOUND].lead.id
    (folder / DISMISSED).write_bytes("\ufeff# Größe\r\n".encode())
    understudy(folder, "dismiss", guard, bound, "--reason", 'a "multisig" <b>')
    assert "dismissed already" in understudy(folder, "dismiss", guard, "-r", "again", expect=2).err
    assert (folder / DISMISSED).read_bytes().startswith("\ufeff# Größe\r\n\r\n[[dismissed]]\r\n".encode())

    edit(source, "    function stake", "    function open() external onlyOwner {}\n\n    function stake")
    after = mutate(folder)
    ignored = {m["id"]: m["statusReason"] for m in after.mutants if m["status"] == "Ignored"}
    assert ignored == dict.fromkeys(
        [bound, *(m.id for m in found[GUARD].verdicts)], 'Dismissed: a "multisig" <b>'
    )
    assert "Nothing tests that `onlyOwner` guards `open`." in after.out
    assert "stale" not in after.err

    edit(folder / "test/Vault.t.sol", "vault.stake(500);", "vault.stake(101); vault.stake(100);")
    assert f'{bound} (a "multisig" <b>) is stale: a test kills it now' in mutate(folder).err
    edit(folder / DISMISSED, guard, "f-00000000")
    again = understudy(folder, "report")
    assert "f-00000000" in again.err and "Ignored" not in again.out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[dismissed]]\nid = "f-1"\n', "entry 1: reason is missing"),
        ('[[dismissed]]\nid = "f-1"\nreason = " "\n', "entry 1: reason is ' '"),
        ('[[dismissed]]\nid = "f-1"\nreasn = "x"\n', "Did you mean 'reason'?"),
        ('"f-1" = "x"', "Start each with [[dismissed]]"),
        ("[[dismissed]", "must be TOML"),
    ],
)
def test_a_bad_file_of_dismissals(folder, text, message):
    (folder / DISMISSED).write_text(text)
    assert message in understudy(folder, "report", expect=2).err


def test_a_narrow_run_keeps_the_verdicts_that_hold(campaign, folder):
    def statuses(outcome, stem):
        return {m["id"]: m["status"] for m in outcome.report["files"][f"src/{stem}.sol"]["mutants"]}

    edit(folder / "src/Adder.sol", "a + b", "b + a")
    narrow = mutate(folder, "src/Adder.sol")
    assert list(narrow.report["files"]) == ["src/Adder.sol"] and "Vault" not in narrow.out
    survivor = findings(campaign.folder)[GUARD].lead.id
    assert "Survived" in understudy(folder, "show", survivor).out
    assert (folder / f"understudy-out/patches/{survivor}.patch").exists()
    assert statuses(understudy(folder, "report"), "Vault") == statuses(campaign, "Vault")

    edit(folder / "test/Vault.t.sol", "vault.setCap(7);", "vault.setCap(7); vault.fee();")
    mutate(folder, "--functions", "add")
    now = statuses(understudy(folder, "report"), "Vault")
    assert now[survivor] == "Pending"
    assert set(now.values()) == {"Pending", "Killed"}


def test_only_new_findings_fail(campaign, folder):
    baseline = shutil.copy(folder / "understudy-out/mutation.json", folder / "baseline.json")
    suite = folder / "test/Vault.t.sol"
    # A better test splits a finding, and an edit gives an old gap's mutants other ids.
    edit(suite, "vault.stake(500);", "vault.stake(101); vault.stake(100);")
    edit(folder / "src/Vault.sol", "amount * 7 / 10", "amount * 70 / 100")
    edit(suite, "share(1000) == 700", "share(10000) == 7000")
    mutate(folder, "--fail-on-new", baseline)

    edit(suite, " require(vault.cap() == 7);", "")
    error = mutate(folder, "--fail-on-new", baseline, expect=1).err
    assert "the baseline lacks 1 finding:" in error
    assert "In `setCap`, nothing tests the write to `cap`." in error
    understudy(folder, "dismiss", re.search(r"f-\w{8}", error)[0], "-r", "soon")
    understudy(folder, "report", "--fail-on-new", baseline)
    assert "nowhere.json does not exist" in mutate(folder, "--fail-on-new", "nowhere.json", expect=2).err


def patch(old, new, name="a/src/Vault.sol"):
    """With a wrong line number, as after an edit above it."""
    lines = VAULT.split("\n")
    (at,) = (index for index, line in enumerate(lines) if old in line)
    hunk = f" {lines[at - 1]}\n-{lines[at]}\n+{lines[at].replace(old, new)}\n {lines[at + 1]}\n"
    return f"--- {name}\n+++ {re.sub('^a/', 'b/', name)}\n@@ -3,3 +3,3 @@\n{hunk}"


def test_patches_are_judged_beside_the_other_mutants(folder):
    patches = {
        "bugs/back door.patch": patch("msg.sender == owner", "msg.sender == owner || cap == 3"),
        "bugs/deep/double.diff": patch("total += amount", "total += 2 * amount", "src/Vault.sol"),
        "bugs/typo.patch": patch("fee += 1", "fees += 1", "a/my app/src/Vault.sol"),
    }
    (folder / "bugs/deep").mkdir(parents=True)
    for name, text in patches.items():
        (folder / name).write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    outcome = mutate(folder, "--patches", "bugs")
    judged = [m for m in outcome.mutants if m["mutatorName"] == "patch"]
    assert [m["status"] for m in judged] == ["Survived", "Killed", "CompileError"]
    assert re.search(
        r"Vault.onlyOwner  access control.*\n +No test notices the patch `back door.patch`", outcome.out
    )
    assert f"--only {judged[0]['id']} --patches bugs" in understudy(folder, "show", judged[0]["id"]).out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (patch("fee += 1", "").replace("penalty", "fine"), "x.patch does not apply to src/Vault.sol"),
        (patch("fee += 1", "", "a/src/Gone.sol"), "src/Gone.sol, which the project lacks"),
        (patch("fee += 1", "", "a/../my app/src/Vault.sol"), "which the project lacks"),
        (patch("fee += 1", "") + patch("fee += 1", "", "a/src/Adder.sol"), "x.patch changes 2 files"),
        ("hello", "x.patch is not a patch that git can read"),
    ],
)
def test_a_bad_patch(folder, text, message):
    write(folder, {"bugs/x.patch": text})
    assert message in mutate(folder, "--patches", "bugs", "--list", expect=2).err
