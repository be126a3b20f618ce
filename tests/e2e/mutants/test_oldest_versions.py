"""The oldest versions that the project says it works with."""

import os
import re
import sys
import tomllib

import pytest

from tests.e2e.mutants.support import ADDER, REPOSITORY, command, project, run, write


def test_a_campaign_with_the_lower_bound_of_every_dependency_on_the_newest_python(tmp_path):
    declared = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(">=" in requirement for requirement in declared)
    pins = [requirement.replace(">=", "==") for requirement in declared]
    pip = [sys.executable, "-m", "pip"]
    run(tmp_path, [*pip, "wheel", "--no-deps", "--no-build-isolation", REPOSITORY])
    (wheel,) = tmp_path.glob("*.whl")
    run(tmp_path, ["python3.15", "-m", "venv", "--without-pip", "env"])
    run(tmp_path, [*pip, "--python", tmp_path / "env/bin/python", "install", "--no-compile", wheel, *pins])

    test = "function test_add() public { require(new Adder().add(2, 3) == 5); }"
    folder = project(tmp_path / "project", ADDER, test)

    def understudy(*words):
        return run(folder, [tmp_path / "env/bin/understudy", *words]).out

    for words in "forge mutate", "hardhat mutate", "gambit mutate", "stubs sync", "show":
        assert re.search(f"Usage: .* {words}", understudy(*words.split(), "--help"))
    assert "Mutation score: 100" in understudy("forge", "mutate", "--mutations", "binary-op", "-j", "1")


@pytest.mark.parametrize("version", ["v20.19.0", "v22.12.0"])
def test_hardhat_3_refuses_an_older_node(tmp_path, version):
    write(tmp_path, {"hardhat.config.js": "", "bin/node": f"#!/bin/sh\necho {version}\n"})
    (tmp_path / "bin/node").chmod(0o755)
    (tmp_path / "node_modules").symlink_to(REPOSITORY / "hardhat_example/v3/node_modules")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    error = run(tmp_path, command("mutate", tool="hardhat"), expect=2, env=env).err
    assert "Use Node.js 22.13 or later" in error
