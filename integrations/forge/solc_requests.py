"""Learns what forge asks of solc, from stand-ins for solc that write the request down and compile nothing."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from core.campaign.sandbox.sandbox import Sandbox
from core.solidity.solc import Compilation, Solc, version_name


class SolcRequest(NamedTuple):
    """One run of solc that a build needs."""

    compilation: Compilation
    units: list[str]  # forge's names for the files


def recording_code(solc: Solc, notes: Path) -> str:
    """A stand-in's shell code. To apply a filter, forge first asks for the ABIs alone, and those are real."""
    stem = shlex.quote(f"{notes}/{version_name(solc.version)}-") + "$$"
    return f"""cat >{stem}.json
grep -qF '"*":["abi"]' {stem}.json && exec {shlex.quote(str(solc.path))} "$@" <{stem}.json
printf '%s\\0' "$@" >{stem}.args
echo '{{}}'"""


def recorded_requests(
    notes: Path, compilers: Sequence[Solc], sandbox: Sandbox, root: Path
) -> list[SolcRequest]:
    """The oldest compiler comes last, so that it wins: what it accepts, the newer ones mostly do."""
    requests = []
    for solc in sorted(compilers, key=lambda solc: solc.version, reverse=True):
        for note in notes.glob(f"{version_name(solc.version)}-*.args"):
            request = json.loads(note.with_suffix(".json").read_bytes())
            if request["language"] == "Solidity":
                arguments = _reading_anywhere(note.read_text().split("\0")[:-1], sandbox)
                compilation = Compilation(solc, sandbox.at(root), request["settings"], arguments)
                requests.append(SolcRequest(compilation, list(request["sources"])))
    return requests


def _reading_anywhere(words: list[str], sandbox: Sandbox) -> tuple[str, ...]:
    """forge hands solc every import; we let solc read them, so it must be allowed to."""
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if "--allow-paths" not in (before, word)
    ]
    return (*(word for word in kept if word != "--standard-json"), "--allow-paths", str(sandbox.top))
