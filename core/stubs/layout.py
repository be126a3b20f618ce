"""Where each source's stub goes."""

import os
from dataclasses import dataclass
from pathlib import Path

from core.stubs.commands import CPP_SUFFIXES

GENERATED = "_generated"


@dataclass(frozen=True)
class StubFiles:
    code: Path

    @property
    def is_cpp(self) -> bool:
        return self.code.suffix == ".cpp"

    @property
    def header(self) -> Path:
        return self.code.with_suffix(".hpp" if self.is_cpp else ".h")

    @property
    def saved(self) -> Path:
        return self.code.with_suffix(f"{self.code.suffix}.saved")


@dataclass(frozen=True)
class Layout:
    root: Path
    stubs: Path
    build: Path | None = None

    @property
    def cache(self) -> Path:
        return self.stubs / ".cache"

    def is_generated(self, path: Path) -> bool:
        # In a build inside the source tree itself, nothing tells a generated file from the others.
        return bool(
            self.build and path.is_relative_to(self.build) and not self.root.is_relative_to(self.build)
        )

    def label(self, source: Path) -> str:
        """The source's name on any machine."""
        if self.build and self.is_generated(source):
            return f"{GENERATED}/{source.relative_to(self.build)}"
        return os.path.relpath(source, self.root)

    def files_of(self, source: Path) -> StubFiles:
        *folders, _ = self.label(source).split("/")
        if folders[:1] == [".."]:
            folders = ["_external", *("__" if folder == ".." else folder for folder in folders)]
        twin = "_h" if source.suffix == ".h" and source.with_suffix(".c").exists() else ""
        suffix = ".cpp" if source.suffix in CPP_SUFFIXES else ".c"
        return StubFiles(self.stubs.joinpath(*folders, f"{source.stem}{twin}_stub{suffix}"))
