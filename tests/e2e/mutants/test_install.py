"""The package runs when installed away from its checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.e2e.mutants.support import ADDER, REPOSITORY, project, run, write


def checkout(folder):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0")):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "All"]:
        subprocess.run([*git, *words], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed(tmp_path, way):
    source, pip = checkout(tmp_path / "source"), [sys.executable, "-m", "pip", "-q"]
    package = f"git+{source.as_uri()}"
    if way == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
        (package,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", package], check=True)
    shutil.rmtree(source)
    # Borrow the dependencies. Their folder's own .pth files, which lead to the checkout, are not read.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert (packages / "core/solidity/solc_cli.cjs").is_file()
    root = project(tmp_path / "app", ADDER, "function test() public { require(new Adder().add(2, 2) == 4); }")
    # The project's own modules must not stand in for ours.
    write(root, dict.fromkeys(["core/__init__.py", "typer.py", "json.py"], "raise SystemExit(9)"))
    start = (
        [python, "-m", "integrations.forge"] if way == "wheel" else [tmp_path / "env/bin/understudy", "forge"]
    )
    assert run(root, [*start, "mutate"]).statuses["a * b"] == "Survived"
