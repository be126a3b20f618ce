"""The generator, used as Gambit is."""

import csv
import json
import subprocess

import pytest

from core.solidity.source import Source
from tests.e2e.mutants.support import ADDER, HEADER, command, compilation, mutate, project, run, write

POWER = """
contract TenPower {
    uint256 private scale = 2 + 3;
    function get10PowerDecimals(uint8 decimals) public pure returns (uint256) {
        uint256 a = 10; /* Größe:
        ½ */ a = a - 1;
        uint256 res = a ** decimals;
        return res + 2;
    }
}"""


def gambit(folder, *words, **options):
    return mutate(folder, *words, tool="gambit", **options)


def results(folder, name="out/results.json"):
    return json.loads((folder / name).read_text())


def test_defaults_and_both_output_formats(tmp_path):
    write(tmp_path, {"my contracts/TenPower.sol": POWER})
    assert "Wrote 5 of " in gambit(tmp_path, "my contracts/TenPower.sol").out
    spec, today = results(tmp_path), results(tmp_path, "out/gambit_results.json")
    assert [set(entry) for entry in spec] == [{"description", "diff", "id", "name"}] * 5
    assert [entry["id"] for entry in today] == ["1", "2", "3", "4", "5"]
    assert today[0]["name"] == "mutants/1/my contracts/TenPower.sol"
    assert (today[0]["original"], today[0]["sourceroot"]) == ("my contracts/TenPower.sol", str(tmp_path))
    rows = list(csv.reader((tmp_path / "out/mutants.log").open()))
    assert [row[:3] for row in rows] == [[e["id"], e["description"], e["original"]] for e in today]
    summary = run(tmp_path, command("summary", "--mids", 2, 4, tool="gambit")).out
    assert [line.split(":")[0] for line in summary.splitlines() if line.startswith("Mutant")] == [
        "Mutant 2",
        "Mutant 4",
    ]
    assert "Mutant 5" in gambit(tmp_path, "-f", "my contracts/TenPower.sol", "--seed", 0, "-v").out
    assert results(tmp_path) == spec
    gambit(tmp_path, "my contracts/TenPower.sol", "--seed", 1)
    assert results(tmp_path) != spec


@pytest.mark.parametrize(
    ("version", "saved"),
    [
        ((0, 8, 28), lambda text: text),
        ((0, 7, 6), lambda text: "\ufeff" + text.replace("\n", "\r\n")),
        ((0, 6, 12), lambda text: text.replace("\n", "\r\n", 4) + "\n"),
    ],
)
def test_every_mutant_compiles_is_described_and_is_what_its_diff_makes(tmp_path, version, saved):
    original = tmp_path / "Ten Power.sol"
    original.write_bytes(saved(HEADER + POWER).encode())
    closing = gambit(tmp_path, original.name, "-n", "all", "--solc", f"solc{version[1]}.{version[2]}").out
    entries = results(tmp_path)
    assert f"Wrote {len(entries)} of {len(entries)} possible" in closing
    texts = [(tmp_path / entry["name"]).read_bytes().decode() for entry in entries]
    assert not compilation(version).check(
        [Source(f"{n}.sol", t) for n, t in enumerate(texts)], with_code=True
    )
    for entry, text in zip(entries, texts, strict=True):
        assert f"// {entry['description']} of: " in text
        subprocess.run(
            ["patch", "-sp0", "--binary", "-o", "new"], input=entry["diff"].encode(), cwd=tmp_path, check=True
        )
        assert (tmp_path / "new").read_bytes().decode() == text
    (swapped,) = [text for text in texts if "decimals ** a" in text]
    assert "// SwapArgumentsOperatorMutation of: uint256 res = a ** decimals;" in swapped
    assert any("/// " in text for text in texts)
    for number, text in enumerate(texts):
        if "/// " not in text and number % 6 == 0:
            assert compilation(version).check([Source("Doc.sol", text.replace(" // ", " /// "))])


def test_a_mutant_with_too_deep_a_stack_is_not_written(tmp_path):
    names = ", ".join(f"uint {name}" for name in "abcdefghijklmno")
    deep = f"function f({names}) internal pure {{ require(o - a > 0); }}"
    deep += f"function g() public pure {{ f({'1,' * 14}1); }}"
    write(tmp_path, {"Deep.sol": f"contract C {{ {deep} }}"})
    words = "Deep.sol", "-n", "all", "--mutations", "swap-arguments-operator-mutation"
    gambit(tmp_path, *words, "--skip_validate")
    unchecked = len(results(tmp_path))
    gambit(tmp_path, *words)
    texts = [(tmp_path / entry["name"]).read_text() for entry in results(tmp_path)]
    assert len(texts) < unchecked
    assert not compilation().check([Source(f"{n}.sol", t) for n, t in enumerate(texts)], with_code=True)


IMPORTING = {
    "src/Main.sol": 'import "@lib/Lib.sol";\n' + ADDER + ADDER.replace("Adder", "Other"),
    "deps/Lib.sol": "library Lib { function f(uint a) internal pure returns (uint) { return a - 7; } }",
}


@pytest.mark.parametrize(
    "keys",
    [
        ("solc-basepath", "solc-allowpaths", "remappings", "num-mutants"),
        ("solc-base-path", "solc-allow-paths", "solc-remappings", "num-mutants"),
        ("solc_base_path", "solc_allow_paths", "solc_remappings", "num_mutants"),
    ],
)
def test_three_spellings(tmp_path, keys):
    entry = dict(zip(keys, ("..", ["../deps"], ["@lib=../deps"], 3), strict=True)) | {
        "filename": "../src/Main.sol"
    }
    write(tmp_path, IMPORTING | {"conf/gambit.json": "\ufeff" + json.dumps(entry)})
    gambit(tmp_path, "--json", "conf/gambit.json")
    from_config = results(tmp_path)
    flags = (f"--{key}".replace("--remappings", "--solc-remapping") for key in keys)
    words = [word for pair in zip(flags, (".", "deps", "@lib=deps", 3), strict=True) for word in pair]
    gambit(tmp_path, *words, "src/Main.sol")
    assert results(tmp_path) == from_config
    assert [entry["name"].split("/", 3)[3] for entry in from_config] == ["src/Main.sol"] * 3


def test_a_list_of_entries(tmp_path):
    entries = [
        {"filename": "src/Main.sol", "remappings": "@lib=deps", "contract": "Other", "functions": ["add"]},
        {"filename": "deps/Lib.sol", "solc": "solc7.6", "mutations": ["literal-mutation"]},
    ]
    gambit(write(tmp_path, IMPORTING | {"c.json": json.dumps(entries)}), "-j", "c.json")
    assert [entry["description"] for entry in results(tmp_path)] == ["BinaryOpMutation"] * 5 + [
        "LiteralMutation"
    ] * 2
    assert all(ADDER in entry["diff"].split("\n+")[-1] for entry in results(tmp_path)[:5])


def test_a_config_chooses_the_mutants_of_a_campaign(tmp_path):
    project(tmp_path, ADDER, "function test() public { require(new Adder().add(2, 2) == 4); }")
    write(tmp_path, {"c.json": json.dumps({"filename": "src/Code.sol", "mutations": ["return-value"]})})
    assert mutate(tmp_path, "--json", "c.json").statuses == {"0": "Killed"}


def test_only_our_own_files_are_removed(tmp_path):
    theirs = {"out/Adder.sol/Adder.json": "{}", "out/mutants/4/notes.txt": "mine"}
    write(tmp_path, {"A.sol": ADDER} | theirs)
    gambit(tmp_path, "A.sol")
    (tmp_path / "out/mutants/5/A.sol").write_text("edited")
    assert "already holds mutants" in gambit(tmp_path, "A.sol", "--no_overwrite", expect=2).err
    assert "would be overwritten" in gambit(tmp_path, "A.sol", expect=2).err
    gambit(tmp_path, "A.sol", "-n", 1)
    left = {str(file.relative_to(tmp_path)) for file in (tmp_path / "out").glob("*/**/*") if file.is_file()}
    assert left == {*theirs, "out/mutants/1/A.sol", "out/mutants/5/A.sol"}


@pytest.mark.parametrize(
    ("config", "code", "message"),
    [
        ('{\n "filename": "A.sol"\n "seed": 1}', 2, "c.json:3:2: Expecting ','"),
        ('{"filname": "A.sol"}', 2, "Did you mean 'filename'?"),
        ('[{"filename": "A.sol"}, {}]', 2, "entry 2: filename is missing"),
        ('{"filename": "B.sol"}', 2, "B.sol is not a file"),
        ('{"filename": "A.sol", "num-mutants": -1}', 2, "num_mutants is -1"),
        ('{"filename": "A.sol", "contract": "Addr"}', 2, "Did you mean 'Adder'?"),
        ('{"filename": "A.sol", "functions": ["ad"]}', 2, "Did you mean 'add'?"),
        (
            '{"filename": "A.sol", "mutations": ["require"," swap-line"]}',
            2,
            "Did you mean 'swap-lines-mutation'?",
        ),
        ('{"filename": "A.sol", "solc": "nowhere"}', 2, "no compiler 'nowhere'"),
        ('{"filename": "Bad.sol"}', 3, "Bad.sol:3"),
        ("[1]", 2, "neither an object nor a list"),
    ],
)
def test_bad_config(tmp_path, config, code, message):
    write(tmp_path, {"A.sol": ADDER, "Bad.sol": "contract {", "c.json": config})
    assert message in gambit(tmp_path, "--json", "c.json", expect=code).err
    assert not (tmp_path / "out").exists()
