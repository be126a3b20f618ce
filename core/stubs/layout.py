"""Where each source's stub goes."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.c.commands import CPP_SUFFIXES, Unit
from core.c.toolchain import system_name
from core.support.errors import UnderstudyError

GENERATED = "_generated"


@dataclass(frozen=True)
class StubFiles:
    """The paths of one stub: its code, its header, and its saved edits."""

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
    """A project's root, stubs and build folders, and the paths that follow from them."""

    root: Path
    stubs: Path
    build: Path | None = None

    @property
    def cache(self) -> Path:
        return self.stubs / ".cache"

    def is_generated(self, path: Path) -> bool:
        # If the build folder holds the sources too, generated files cannot be told from the others.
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

    def label_of(self, unit: Unit) -> str:
        name = self._system_name(unit)
        return f"<{name}>" if name else self.label(unit.source)

    def stub_of(self, unit: Unit) -> StubFiles:
        """A system header's stub goes by its <name>, as its path from the root differs between checkouts."""
        by_path, name = self.files_of(unit.source), Path(self._system_name(unit))
        if not name.parts:
            return by_path
        by_name = self.stubs / "_system" / name.with_name(by_path.code.name)
        # One that 0.2.0 placed by path, from whichever checkout, stays where tests and edits expect it.
        places = {by_name, by_path.code}
        for code in (self.stubs / "_external").rglob("*_stub.c"):
            tail = tuple(part for part in code.relative_to(self.stubs).parts[1:] if part != "__")
            is_same = unit.source.with_name(by_name.name).parts[-len(tail) :] == tail
            # A mere `include/<name>` may be another project's header.
            if is_same and len(tail) > len(name.parts) + 1:
                places.add(code)
        found = sorted(code for code in places if code.exists())
        if len(found) > 1:
            raise UnderstudyError(
                f"<{name}> has several stubs: {', '.join(map(str, found))}",
                "Gather your edits in one, and delete the others with their headers.",
            )
        return StubFiles(found[0] if found else by_name)

    def _system_name(self, unit: Unit) -> str:
        if unit.is_header and self.label(unit.source).startswith("../"):
            # Reading the header reports a compiler that cannot be asked.
            with suppress(UnderstudyError):
                return system_name(unit.source, unit)
        return ""
