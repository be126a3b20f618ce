"""A secret is blanked in every spelling that a tool may print it in."""

import random

import pytest

from core.support.redaction import Redactor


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
