"""Gets the compilers that a project asks for, and points forge at them or at stand-ins for them."""

import json
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from core.solidity import install
from core.solidity.solc import Solc, Version, parse_version, version_name
from core.support.errors import UnderstudyError
from integrations.forge.arguments import quoted


class Compilers:
    def __init__(self, compilers: Sequence[Solc], *, pinned: bool) -> None:
        self.all = compilers
        self._pinned = pinned

    @classmethod
    def find(cls, setting: str | None, root: Path, offline: bool, resolve: Callable[[], str]) -> Compilers:
        """`resolve` gives forge's own choice, as JSON, for a project that names no compiler."""
        if not setting:
            versions = (
                parse_version(entry["version"]) for entry in json.loads(resolve()).get("Solidity", ())
            )
            return cls([install.obtain(v, offline=offline) for v in versions if v], pinned=False)
        if setting[0].isdigit() and "/" not in setting and (version := parse_version(setting)):
            return cls([install.obtain(version, offline=offline)], pinned=True)
        path = root / setting
        if not path.is_file() and not (path := Path(shutil.which(setting) or "")).is_file():
            raise UnderstudyError(
                f"the compiler '{setting}' does not exist", "Correct FOUNDRY_SOLC, or `solc` in foundry.toml."
            )
        return cls([Solc.at(path)], pinned=True)

    def variables(self, folder: Path) -> dict[str, str]:
        """Settings that make forge use these compilers. Any files that this takes go in `folder`."""
        return self._pointing_at({solc.version: solc.path for solc in self.all}, folder)

    def stand_ins(self, folder: Path, shell_code: Callable[[Solc], str]) -> dict[str, str]:
        """Settings that make forge run shell code in place of each compiler."""
        paths = {solc.version: folder / f"solc-{version_name(solc.version)}" for solc in self.all}
        for solc in self.all:
            answer = f"Version: {version_name(solc.version)}+commit.00000000\n"
            install.write_launcher(paths[solc.version], answer, shell_code(solc))
        return self._pointing_at(paths, folder)

    def refusing(self, folder: Path) -> dict[str, str]:
        """Settings under which a recompile, which would silently drop the mutant, is an error."""
        message = shlex.quote("forge tried to recompile a switched build")
        return self.stand_ins(folder, lambda _: f"cat >/dev/null; echo {message} >&2; exit 1")

    def _pointing_at(self, paths: Mapping[Version, Path], folder: Path) -> dict[str, str]:
        if self._pinned:
            return {"FOUNDRY_SOLC": quoted(str(paths[self.all[0].version]))}
        if all(path == install.svm_binary(install.svm_folder(), version) for version, path in paths.items()):
            return {}
        # forge looks for several versions only under ~/.svm, so give it a home that differs in just that.
        home = folder / "home"
        for version, path in paths.items():
            link = install.svm_binary(home / ".svm", version)
            link.parent.mkdir(parents=True)
            link.symlink_to(path)
        home.mkdir(parents=True, exist_ok=True)
        for entry in Path.home().glob("*"):
            if entry.name != ".svm":
                (home / entry.name).symlink_to(entry)
        return {"HOME": str(home)}
