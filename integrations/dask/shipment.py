"""What a cluster's workers are sent: the project and its settings, with no secrets."""

import io
import os
import re
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.verdict import Results
from core.support.errors import UnderstudyError
from core.support.redaction import SECRET_NAME, Redactor, dotenv
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject

_PRIVATE_FILE = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key)|\.secrets?.*|\.npmrc|\.yarnrc.*|keystores?|\.?mnemonic.*"
)
_CONFIG_FILE = re.compile(r".*\.toml|hardhat\.config\..*")


@dataclass(frozen=True)
class Shipment:
    tool: str
    root: Path  # on the client
    settings: Settings
    variables: Mapping[str, str]
    versions: Mapping[str, str]
    archive: bytes  # of the snapshot
    results: Results  # the mutants, with their verdicts so far

    def unpack(self, top: Path) -> Path:
        """Returns the project's root under `top`."""
        with tarfile.open(fileobj=io.BytesIO(self.archive)) as archive:
            archive.extractall(top, filter="fully_trusted")  # our own client made it
        return Sandbox(top).at(self.root)


def pack(
    tool: str, root: Path, project: OpenProject, settings: Settings, redact: Redactor, results: Results
) -> Shipment:
    if any(redact(word) != word for word in settings.test_args):
        raise UnderstudyError(
            "the arguments after `--` hold a URL or a secret, and those are not sent to workers",
            "Set it in each worker's environment.",
        )
    # Settings travel, such as the profile. A secret or a path to a compiler does not.
    variables = {
        name: value
        for name, value in (dotenv(root / ".env") | os.environ).items()
        if name.startswith("FOUNDRY_") and not SECRET_NAME.search(name) and "/" not in value
    }
    archive = _archive(project.snapshot, redact)
    return Shipment(tool, root, settings, variables, project.versions, archive, results)


def _archive(snapshot: Sandbox, redact: Redactor) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        pending = [snapshot.top]
        while pending:
            path = pending.pop()
            name = str(path.relative_to(snapshot.top))
            if _PRIVATE_FILE.fullmatch(path.name):
                continue
            if path.is_symlink() and path.readlink().is_absolute():  # a link into the user's tree
                real = Path("/", name)
                archive.add(
                    real.resolve() if real.is_symlink() and real.readlink().is_absolute() else real, name
                )
            elif _CONFIG_FILE.fullmatch(path.name) and path.is_file() and not path.is_symlink():
                data = redact.config(path.read_text(errors="replace")).encode()
                entry = archive.gettarinfo(path, name)
                entry.size, entry.type = len(data), tarfile.REGTYPE
                archive.addfile(entry, io.BytesIO(data))
            else:
                archive.add(path, name, recursive=False)
                pending += path.iterdir() if path.is_dir() and not path.is_symlink() else ()
    return buffer.getvalue()
