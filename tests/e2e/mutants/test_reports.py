"""What a campaign leaves for people and for other tools."""

import json
import os
import re
import shlex
import shutil
import subprocess

import jsonschema
import pytest

from core.report.diff import changed_lines
from tests.e2e.mutants.support import ADDER, HEADER, REPOSITORY, mutants_of, mutate, project, run, write

SARIF_SCHEMA = "tools/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
SECRET = "sk-0123456789abcdef"
SOURCE = """
contract Code {
    // Größe </script><script>document.title = "broken"</script> <!--
    function add(uint a, uint b) public pure returns (uint) { return a + b; } // ``` @everyone
    function quiet(uint a) public pure returns (uint) {
        a = a - 3; // understudy: ignore[binary-op] <b>known</b>
        // understudy: ignore
        a = a * 5;
        // understudy: ignore-start vendored
        a = a / 7;
        // understudy: ignore-end
        return a;
    }
}"""
TESTS = """
    function test_one() public { require(new Code().add(2, 2) == 4, vm.envString("KEY")); }
    function test_same() public { require(new Code().add(2, 2) > 3, vm.envString("KEY")); }
    function test_idle() public { try new Code().add(1, 1) {} catch {} }"""


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    folder = project(repository / "my app", SOURCE, TESTS, '[external.understudy]\nignore = ["src/vendor/*"]')
    write(folder, {".env": f'export KEY="{SECRET}"', "src/vendor/deep/Adder.sol": ADDER})
    (folder / "src/Code.sol").write_bytes((HEADER + SOURCE).replace("\n", "\r\n").encode())
    run(repository, ["git", "init", "-q"])
    return mutate(folder, "--mutations", "binary-op", "--matrix", "--fail-under", 61, expect=1)


def text_of(outcome, name):
    return (outcome.folder / "understudy-out" / name).read_text()


def test_the_gate_and_ignoring(outcome):
    assert "the score, 60.00%, is under 61%" in outcome.err
    reasons = {m["statusReason"] for m in outcome.mutants if m["status"] == "Ignored"}
    expected = {"<b>known</b>", "vendored", "Ignored by the setting src/vendor/*"}
    assert reasons == expected | {"Ignored by the comment at src/Code.sol:9"}


@pytest.mark.parametrize(
    ("comment", "message"),
    [("ignor", "cannot read"), ("ignore[literl]", "literal-mutation"), ("ignore-start", "no ignore-end")],
)
def test_a_bad_comment(tmp_path, comment, message):
    error = mutate(project(tmp_path, f"// understudy: {comment}\n{ADDER}", ""), "--list", expect=2).err
    assert "src/Code.sol:3" in error
    assert message in error


def test_the_matrix(outcome):
    assert re.search(
        r"kill nothing:\n.*test_idle\(\)\nTests that the others make redundant:\n.*\nMut", outcome.out
    )
    assert {len(m["killedBy"]) for m in outcome.mutants if m["status"] == "Killed"} == {2}


def test_no_secret_is_written(outcome):
    files = [file for file in (outcome.folder / "understudy-out").rglob("*") if file.is_file()]
    assert not any(SECRET.encode() in file.read_bytes() for file in files)
    assert "<secret>" in text_of(outcome, "mutation.json")


def test_markdown_and_sarif(outcome):
    page = text_of(outcome, "mutation.md")
    assert page.startswith("## Mutation score: 60.0%")
    assert page.count("````diff") == 1
    assert "<b>" not in page
    results = json.loads(text_of(outcome, "mutation.sarif"))["runs"][0]["results"]
    (place,) = {json.dumps(result["locations"][0]["physicalLocation"]) for result in results}
    assert json.loads(place)["artifactLocation"]["uri"] == "my%20app/src/Code.sol"
    assert json.loads(place)["region"]["startLine"] == 6


def test_sarif_fits_its_schema_and_has_what_github_requires(outcome):
    log = json.loads(text_of(outcome, "mutation.sarif"))
    jsonschema.validate(log, json.loads((REPOSITORY / SARIF_SCHEMA).read_text()))
    assert log["$schema"].endswith("sarif-2.1.0.json")
    (scan,) = log["runs"]
    rules = {rule["id"]: rule for rule in scan["tool"]["driver"]["rules"]}
    for rule in rules.values():
        for field in "shortDescription", "fullDescription", "help":
            assert 0 < len(rule[field]["text"]) <= 1024
    assert [len(result["properties"]["mutants"]) for result in scan["results"]] == [2]
    for result in scan["results"]:
        assert result["ruleId"] in rules
        assert result["message"]["text"]
        assert result["partialFingerprints"]
        region = result["locations"][0]["physicalLocation"]["region"]
        assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}


def test_a_diff_holds_every_line_of_both_versions():
    source = """contract Code {
        uint a;
        function f(uint x) external {
            a = x;
            a += x > 1
                ? 2

                : 3;
            --a;
            a = a

                - x;
        }
    }"""
    mutants = list(mutants_of(source))
    assert any(m.operator == "swap-lines-mutation" and "? 2" in m.original for m in mutants)
    for mutant in mutants:
        rows, lines = changed_lines(mutant), mutant.source.whole_lines(mutant.span)
        for other_side, text in ("+", mutant.source[lines]), ("-", mutant.source.edited(mutant.edits, lines)):
            shown = [row[2:].strip() for row in rows if not row.startswith(other_side)]
            assert shown == [line.strip() for line in text.split("\n")]


def test_the_page_in_a_browser(outcome, tmp_path):
    # Read what the viewer drew, through its shadow roots.
    reader = """<script>setTimeout(() => {
        const text = (node) => node.nodeType === 3 ? node.data : node.localName === "style" ? ""
            : [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map(text).join("");
        document.documentElement.textContent = document.title + text(findings) + text(app);
    }, 2000)</script></body>"""
    before, _, after = text_of(outcome, "mutation.html").rpartition("</body>")
    (tmp_path / "page.html").write_text(before + reader + after)
    quiet = "gpu quic background-networking component-update sync"
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet.split())]
    flags += [f"--user-data-dir={tmp_path}/profile", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    address = f"{(tmp_path / 'page.html').as_uri()}#mutant/Code.sol"
    shown = run(tmp_path, ["chromium", *flags, "--virtual-time-budget=5000", "--dump-dom", address]).out
    assert '&lt;/script&gt;&lt;script&gt;document.title = "broken"' in shown
    assert "Code.sol - Understudy" in shown
    assert re.search(r"Survived\s*\(2\)", shown)
    assert "In add, no test pins down its result." in shown


def test_from_a_survivor_to_a_test(outcome, tmp_path):
    folder = shutil.copytree(outcome.folder.parent, tmp_path / "copy") / "my app"
    (survivor,) = [
        m["id"] for m in outcome.mutants if m["replacement"] == "a * b" and m["status"] == "Survived"
    ]
    names = "mutation.json", "mutation.md", "mutation.sarif"
    (folder / "understudy-out/mutation.html").unlink()
    again = run(folder, ["understudy", "report"])
    assert [text_of(again, name) for name in names] == [text_of(outcome, name) for name in names]
    assert (folder / "understudy-out/mutation.html").exists()
    shown = run(folder, ["understudy", "show", survivor]).out
    assert "Reached by:\n    test/Code.t.sol:Suite:test_idle()" in shown
    retest, apply = (
        shlex.split(line) for line in shown.splitlines() if line.startswith(("    und", "    git"))
    )
    run(folder, apply)
    assert b"return a * b; } // ``` @everyone\r\n" in (folder / "src/Code.sol").read_bytes()
    run(folder, [*apply, "-R"])
    suite = folder / "test/Code.t.sol"
    suite.write_text(suite.read_text().replace("add(2, 2) == 4", "add(2, 3) == 5"))
    after = run(folder, retest)
    assert [
        m["id"] for m, n in zip(after.mutants, outcome.mutants, strict=True) if m["status"] != n["status"]
    ] == [survivor]
    assert f"Did you mean '{survivor}'" in run(folder, ["understudy", "show", survivor[:-1]], expect=2).err


def test_the_workflow_in_the_manual(tmp_path):
    (workflow,) = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
    checked = subprocess.run(
        ["actionlint", "-"], input=workflow, text=True, capture_output=True, cwd=tmp_path
    )
    assert checked.returncode == 0, checked.stdout


def test_an_unchecked_event_is_one_gap(tmp_path):
    source = """contract Code {
        event E(uint a, uint b);
        function seen(uint a, uint b) public { emit E(a, b); }
        function unseen(uint a, uint b) public { emit E(b, a); }
    }"""
    tests = """
        function test_seen() public { Code c = new Code(); vm.expectEmit(); emit Code.E(1, 1); c.seen(1, 1); }
        function test_unseen() public { new Code().unseen(1, 2); }"""
    outcome = mutate(project(tmp_path, source, tests))
    assert [m["status"] for m in outcome.mutants].count("Survived") == 5
    assert "No test expects `unseen` to emit `E`." in outcome.out
    assert re.search(r"Survived  delete-emit-mutation  \w+  and 3 more", outcome.out)


def test_verbose_says_why_and_the_debug_log_has_each_command(tmp_path):
    tests = """
        function test_gas() public { uint start = gasleft(); new Adder(); require(start - gasleft() > 9); }
        function test_loaded() public { require(Adder(vm.deployCode("Code.sol:Adder")).add(2, 2) == 4); }"""
    outcome = mutate(project(tmp_path, ADDER, tests), "--mutations", "binary-op", "--verbose")
    assert "Suite:test_loaded() runs alone: it loads artifacts" in outcome.err
    reason = "is rebuilt: test/Code.t.sol:Suite:test_gas() measures gas or code size"
    assert outcome.err.count(reason) == text_of(outcome, "debug.log").count(reason) == 2
    assert re.search(r"\] \d+\.\d{3} s, exit code 0, in .*forge config --json", text_of(outcome, "debug.log"))
