"""A secret is blanked in every spelling that a tool may print it in."""

import random

import pytest

from core.support.redaction import Redactor
from tests.mutants.support import mutate, project, write


def redactor(folder, dotenv):
    (folder / ".env").write_bytes(dotenv.encode())
    return Redactor(folder)


@pytest.mark.parametrize("seed", range(20))
def test_every_spelling_of_a_key(tmp_path, seed):
    rng = random.Random(seed)
    key = rng.getrandbits(rng.choice([160, 240, 255, 256]))
    spellings = [str(key), f"{key:x}", f"{key:#x}", f"0x{key:064X}", f"{key:064x}"]
    redact = redactor(tmp_path, f"\ufeffexport KEY={rng.choice(spellings)} # the deployer's\r\n")
    for spelt in *spellings, str(key + 1), f"{key - 1:#066x}", f"0xa9059cbb{key:064x}{7:064x}":
        assert redact(f"failed: {spelt} != 12345678") == "failed: <secret> != 12345678"
    if key >> 255:
        assert redact(f"{key - 2**256} [-1.234e76]") == "-<secret>"
    if key >> 250:
        assert redact(f"{key // 2} != {key} [5.146e74]") == "<secret> != <secret>"


def test_text_lists_and_addresses(tmp_path):
    first, second = "ab12" * 4 + "cd34" * 12, "9f" * 10 + "1e2d" * 11
    redact = redactor(
        tmp_path,
        f'KEYS=0x{first},0x{second}\nPHRASE="correct horse\\nbattery"\n'
        "NODE=https://node.invalid/v2/Ab-9xKq72mZp0Lw4Tt\nRUNS=256\nAMOUNT=0x0000000000000001\n",
    )
    assert redact(f"{int(second, 16)}") == "<secret>"
    assert redact('"correct horse\\nbattery"') == '"<secret>"'
    assert redact("0x" + b"correct horse\nbattery".hex() + "00" * 11) == "<secret>"
    assert redact("bad key Ab-9xKq72mZp0Lw4Tt") == "bad key <secret>"
    ordinary = f"256 != 1, {10**30} != {2**256 - 1}"
    assert redact(ordinary) == ordinary


def test_no_file_of_a_campaign_holds_a_key(tmp_path):
    key, written = (
        0x0123456789ABCDEF_FEDCBA9876543210_0F1E2D3C4B5A6978_8796A5B4C3D2E1F0,
        "Made-Up-Explorer-Key",
    )
    source = "contract Code { function same(uint k) external pure returns (uint) { return k - 1 + 1; } }"
    tests = f"""
        error Differs(uint got, bytes32 wanted, string explorer);
        function test_key() public {{
            uint key = vm.envUint("DEPLOYER");
            uint got = new Code().same(key);
            if (got != key) revert Differs(got, bytes32(key), "{written}");
        }}"""
    folder = project(tmp_path, source, tests, f'[etherscan]\nmainnet = {{ key = "{written}" }}')
    outcome = mutate(write(folder, {".env": f"DEPLOYER=0x{key:064X}"}), "--mutations", "binary-op")
    assert 'Differs(<secret>, <secret>, "<secret>")' in {m.get("statusReason") for m in outcome.mutants}
    files = (file for file in (folder / "understudy-out").rglob("*") if file.is_file())
    everything = (outcome.out + outcome.err + "".join(file.read_text("latin-1") for file in files)).lower()
    for part in str(key)[:30], f"{key:x}"[:30], written.lower():
        assert part not in everything
