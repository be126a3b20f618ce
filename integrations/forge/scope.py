"""Keeps every artifact within a test's reach when forge runs only some suites.

`getCode` finds only what comes from `src`, from the files of the suites that match the filters, and from
their imports. So in each other file, one artifact is swapped for a copy that looks like a matching suite.
An added one would not do: `getCode("Mock.sol")` needs the file to have just one.
"""

import json
import shutil
from collections.abc import Iterable, Mapping
from typing import Any

from core.solidity.call_graph import imported_by
from core.support.grouping import grouped
from integrations.forge.build_output import BuildOutput, with_artifact

# forge ignores what follows a dot in an artifact's name.
SUITE_PATTERN, TEST = r"\.scope$", "test_scope()"
_FOLDER = "understudy-scope"
_TEST = {"type": "function", "name": TEST[:-2], "inputs": [], "outputs": [], "stateMutability": "pure"}
# forge runs no suite whose constructor takes arguments.
_CONSTRUCTOR = {"type": "constructor", "inputs": [{"name": "", "type": "bool"}], "stateMutability": "payable"}


def with_every_file(build: BuildOutput, files: Mapping[str, Any], running: Iterable[str]) -> dict[str, Any]:
    """`files` is what forge's cache has under that name, and `running` has the files of the suites to run."""
    in_scope = imported_by(build.imports, [*running, *build.in_src])
    listed = (a for a in build.artifacts() if a.contract in files[a.unit]["artifacts"])
    outside = grouped(
        (a for a in listed if build.names[a.unit] not in in_scope), lambda artifact: artifact.unit
    )
    changed = dict(files)
    for number, (unit, artifacts) in enumerate(outside.items()):
        smallest = min(artifacts, key=lambda artifact: artifact.file.stat().st_size)
        copy = json.loads(smallest.file.read_bytes())
        copy["abi"] = [*(item for item in copy["abi"] if item["type"] != "constructor"), _TEST, _CONSTRUCTOR]
        path = f"{_FOLDER}/{number}/{smallest.contract}.scope.json"
        (build.out / path).parent.mkdir(parents=True, exist_ok=True)
        (build.out / path).write_text(json.dumps(copy))
        changed[unit] = with_artifact(files[unit], smallest, smallest.contract, path)
    return changed


def undo(build: BuildOutput) -> None:
    shutil.rmtree(build.out / _FOLDER, ignore_errors=True)
    build.write_cache(build.cache["files"])
