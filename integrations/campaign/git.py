"""What git knows about a project."""

import shutil
from difflib import SequenceMatcher
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox
from core.solidity.source import Source
from core.support import process
from core.support.errors import UnderstudyError


def merge_base(root: Path, reference: str) -> str:
    found = process.run(["git", "merge-base", "--end-of-options", reference, "HEAD"], cwd=root)
    if found.returncode:
        raise UnderstudyError(
            f"git finds no common ancestor of '{reference}' and HEAD: {found.stderr.strip()}",
            "Check the name. In CI, fetch the whole history.",
        )
    return found.stdout.strip()


def changed_lines(root: Path, commit: str, source: Source) -> set[int]:
    """Lines that are new since the commit, whether committed or not. All of a new file's are."""
    name = (root / source.path).resolve()
    old = process.run(["git", "show", f"{commit}:./{name.name}"], cwd=name.parent).stdout.removeprefix(
        "\ufeff"
    )
    before, after = ([line.strip() for line in text.split("\n")] for text in (old, source.text))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {line + 1 for kind, _, _, start, end in edits if kind != "equal" for line in range(start, end)}


def prefix(root: Path) -> str:
    """The root's path in its repository, if it is in one."""
    return (
        process.run(["git", "rev-parse", "--show-prefix"], cwd=root).stdout.rstrip("\n")
        if shutil.which("git")
        else ""
    )


def tracked_beside(root: Path) -> list[Path]:
    """The files of the root's repository that are outside the root."""
    if not (top := _top(root)) or top == root:
        return []
    files = (
        top / name for name in process.run(["git", "ls-files", "-z"], cwd=top).stdout.split("\0") if name
    )
    return [file for file in files if not file.is_relative_to(root)]


def share_history(root: Path, sandbox: Sandbox) -> None:
    """Give a copy a repository of its own, which reads the user's objects. Scripts ask git for the commit."""
    if top := _top(root):
        # With no index, forge sees no submodule that it would try to install.
        process.run(
            ["git", "clone", "--bare", "--shared", "--template=", "--", top, sandbox.at(top / ".git")]
        )
        process.run(["git", "config", "--file", sandbox.at(top / ".git/config"), "core.bare", "false"])


def _top(root: Path) -> Path | None:
    found = process.run(["git", "rev-parse", "--show-toplevel"], cwd=root) if shutil.which("git") else None
    return Path(found.stdout.rstrip("\n")) if found and not found.returncode else None
