"""No secret reaches the terminal or the output folder."""

from tests.e2e.mutants.support import mutate, project, write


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
    write(folder, {".env": f"DEPLOYER=0x{key:064X}"})
    outcome = mutate(folder, "--mutations", "binary-op", "--", "--etherscan-api-key", written)
    assert "--etherscan-api-key=<secret>" in (folder / "understudy-out/debug.log").read_text()
    assert 'Differs(<secret>, <secret>, "<secret>")' in {m.get("statusReason") for m in outcome.mutants}
    files = (file for file in (folder / "understudy-out").rglob("*") if file.is_file())
    everything = (outcome.out + outcome.err + "".join(file.read_text("latin-1") for file in files)).lower()
    for part in str(key)[:30], f"{key:x}"[:30], written.lower():
        assert part not in everything
