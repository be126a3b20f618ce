"""Stand-ins for solc that pass a build on to it, in parts or with less to do. forge runs this file."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from core.solidity.solc import Solc, parse_version, version_name
from core.solidity.split_build import answer_in_parts, selection_of
from core.support import process

_OMITTED = "UNDERSTUDY_OMITTED_FILES"


def splitting_code(solc: Solc, cores: int) -> str:
    """The shell code of one that uses several cores."""
    if solc.is_javascript:  # it takes too long to start
        return f'exec {shlex.quote(str(solc.path))} "$@"'
    return _code(solc, "split", cores)


def omitting_code(solc: Solc) -> str:
    """The shell code of one that reads every file, but generates no code for those given to `omitting`."""
    return _code(solc, "omit")


def omitting(units: Iterable[str]) -> dict[str, str]:
    return {_OMITTED: json.dumps(list(units))}


def _code(solc: Solc, mode: str, cores: int = 1) -> str:
    # -P keeps the user's modules out.
    words = [
        sys.executable,
        "-P",
        "-m",
        __name__,
        mode,
        str(cores),
        version_name(solc.version),
        str(solc.path),
    ]
    return f'exec {shlex.join(words)} "$@"'


def _main(mode: str, cores: str, version: str, *command: str) -> None:
    def ask(request: Mapping[str, Any]) -> Any:
        answer = process.run(command, stdin=json.dumps(request))
        if answer.returncode:
            sys.exit(answer.log)
        return json.loads(answer.stdout)

    request = json.loads(sys.stdin.buffer.read())
    if mode == "split":
        answer = answer_in_parts(request, ask, parse_version(version) or (), int(cores))
    else:
        omitted = set(json.loads(os.environ[_OMITTED]))
        kept = {unit: outputs for unit, outputs in selection_of(request).items() if unit not in omitted}
        answer = ask(request | {"settings": request["settings"] | {"outputSelection": kept}})
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    _main(*sys.argv[1:])
