"""Runs failing tests in the user's own tree, to tell whether our copy is what fails them."""

import json
import os
import shutil
from collections.abc import Sequence

from core.campaign.trial import Outcome, TestId
from core.support import process
from integrations.forge.arguments import quoted
from integrations.forge.built_project import BuiltProject
from integrations.forge.results import parse_entries
from integrations.forge.testing import exactly


def passes_in_place(plain: BuiltProject, tests: Sequence[TestId]) -> bool | None:
    """None if a test could write there, or forge cannot say. All that forge itself writes goes elsewhere."""
    project, suites = plain.project, {test.whole_suite for test in tests}
    layout, folder = project.layout, project.scratch / "in-place"
    if any(map(plain.analysis.may_write, suites)) or layout.checks_gas_snapshots:
        return None
    # It starts from our build, so that it has little to compile.
    shutil.copytree(plain.output.out, folder / "out", symlinks=True)
    paths = plain.output.cache["paths"] | {
        "artifacts": f"{folder}/out",
        "build_infos": f"{folder}/out/build-info",
    }
    (folder / plain.output.cache_file.name).write_text(json.dumps(plain.output.cache | {"paths": paths}))
    places = {
        "OUT": "out",
        "BUILD_INFO_PATH": "out/build-info",
        "CACHE_PATH": "",
        "TEST_FAILURES_FILE": "failed",
        "FUZZ_FAILURE_PERSIST_DIR": "fuzz",
        "INVARIANT_FAILURE_PERSIST_DIR": "invariant",
    }
    variables = {f"FOUNDRY_{name}": quoted(str(folder / place)) for name, place in places.items()}
    variables |= {
        "FOUNDRY_FUZZ_SEED": quoted(hex(layout.seed)),
        "FOUNDRY_FORCE": "false",
        "FORGE_GAS_REPORT": "false",  # with one, forge writes gas snapshots
        "GIT_DIR": str(folder / "no-repository"),  # so that forge installs no submodule
    }
    words = [*project.arguments.for_test, "--match-contract", exactly(suite.suite for suite in suites)]
    env = os.environ | project.arguments.variables | project.compiler_variables | variables
    done = process.run(
        [project.executable, "test", "--json", "--threads", "1", *words], cwd=layout.root, env=env
    )
    entries = parse_entries(done.stdout)
    return all(entry.outcome is not Outcome.FAILED for entry in entries) if entries else None
