"""Which files and contracts are the project's own code, to be mutated."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from core.solidity.ast import Node
from core.support.errors import UnderstudyError

_TEST_FOLDERS = {"test", "tests", "mock", "mocks", "script", "scripts"}


def nearest_root(given: Path | None, config: str, tool: str) -> Path:
    start = (given or Path.cwd()).resolve()
    for folder in [start] if given else [start, *start.parents]:
        if any(folder.glob(config)):
            return folder
    raise UnderstudyError(
        f"no {config} in {start}{'' if given else ' or above it'}",
        f"Run this in a {tool} project, or name its folder with --root.",
    )


def is_test_path(name: str) -> bool:
    return name.endswith((".t.sol", ".s.sol")) or not _TEST_FOLDERS.isdisjoint(name.lower().split("/")[:-1])


def is_test_contract(contract: Node) -> bool:
    """Whether a test tool would take this contract for a suite, wherever its file is."""
    functions = [member for member in contract.children("nodes") if member.kind == "FunctionDefinition"]
    needs_arguments = any(
        f.raw["kind"] == "constructor" and f.raw["parameters"]["parameters"] for f in functions
    )
    # A test returns nothing; `testnetId()` and the like do.
    tests = (
        f
        for f in functions
        if f.name.startswith(("test", "invariant")) and not f.raw["returnParameters"]["parameters"]
    )
    return not needs_arguments and any(f.raw["visibility"] in ("public", "external") for f in tests)


def choose_sources(root: Path, paths: Sequence[Path], is_own: Callable[[str], bool]) -> list[str]:
    """Names from the root. A test or a dependency is taken only if it, or its folder, is named."""
    chosen: dict[Path, str] = {}
    for path in paths:
        if not path.exists():
            raise UnderstudyError(f"{path} does not exist", "Name a Solidity file or a folder of them.")
        names = sorted(os.path.relpath(file, root) for file in solidity_files(path))
        if not names:
            raise UnderstudyError(f"no Solidity file in {path}", "Name a Solidity file or a folder of them.")
        own = [name for name in names if is_own(name)]
        for name in (
            own if own or (is_own(os.path.relpath(path / "Any.sol", root)) and path.is_dir()) else names
        ):
            chosen.setdefault((root / name).resolve(), name)
    return sorted(chosen.values())


def solidity_files(path: Path) -> Iterator[Path]:
    if path.is_file() and path.suffix == ".sol":
        yield path
    visited = set()
    for folder, subfolders, files in os.walk(path, followlinks=True):
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(
            s for s in subfolders if s != "node_modules" and Path(folder, s).resolve() not in visited
        )
        yield from (
            Path(folder, file) for file in files if file.endswith(".sol") and Path(folder, file).is_file()
        )
