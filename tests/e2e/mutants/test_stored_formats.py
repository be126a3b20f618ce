"""What a released version stored still opens. The files in cases/format-1 were written by 0.1.0."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from core.campaign.storage.store import Store
from tests.e2e.mutants.support import ADDER, mutants_of, mutate, project, run

STORED = Path(__file__).parent / "cases/format-1"


def stored_campaign(tmp_path):
    root = project(tmp_path, ADDER, "function test_add() public { require(new Adder().add(2, 2) == 4); }")
    (outdir := root / "understudy-out").mkdir()
    shutil.copy(STORED / "mutation.json", outdir)
    shutil.copy(STORED / "gitignore", outdir / ".gitignore")
    with closing(sqlite3.connect(outdir / "results.sqlite")) as database:
        database.executescript((STORED / "results.sql").read_text())
    return root


def test_a_report_of_format_1(tmp_path):
    root, old = stored_campaign(tmp_path), json.loads((STORED / "mutation.json").read_text())
    assert run(root, [Path(sys.executable).with_name("understudy"), "report"]).report == old
    assert mutate(root, "--mutations", "binary-op").report["files"] == old["files"]


def test_a_store_of_format_1(tmp_path):
    file = stored_campaign(tmp_path) / "understudy-out/results.sqlite"
    with closing(sqlite3.connect(file)) as database:
        setup, everything = database.execute("SELECT setup, project FROM verdicts").fetchone()
    entries = json.loads((STORED / "mutation.json").read_text())["files"]["src/Code.sol"]["mutants"]
    any_mutant = mutants_of(ADDER)[0]
    with closing(Store(file, lambda: None, setup, everything, fresh=False)) as store:
        verdicts = [store.recall_unchanged(replace(any_mutant, id=entry["id"])) for entry in entries]
    assert [verdict.status for verdict in verdicts] == [entry["status"] for entry in entries]
