"""Keeps every artifact within a test's reach when forge runs only some suites.

`getCode` finds only what comes from `src`, from the files of the suites that match the filters, and from
their imports. So each file is given one more artifact: a suite that matches, but has no code to run.
"""

import json
from collections.abc import Mapping
from typing import Any

from integrations.forge.build import Build, with_artifact

SUITE, TEST = "UnderstudyScope.twin0", "test_scope()"
_FUNCTION = {"type": "function", "name": TEST[:-2], "inputs": [], "outputs": [], "stateMutability": "pure"}


def with_every_file(build: Build, files: Mapping[str, Any]) -> dict[str, Any]:
    """`files` is what forge's cache has under that name."""
    (build.out / f"{SUITE}.json").write_text(json.dumps({"abi": [_FUNCTION]}))
    one_of_each = {artifact.unit: artifact for artifact in build.artifacts()}
    changed = {
        unit: with_artifact(files[unit], like, SUITE, f"{SUITE}.json") for unit, like in one_of_each.items()
    }
    return {**files, **changed}
