"""A stand-in for solc that splits a build over several cores. forge runs it as a program."""

import json
import shlex
import sys
from collections.abc import Mapping
from typing import Any

from core.solidity.solc import Solc, parse_version, version_name
from core.solidity.split_build import answer_in_parts
from core.support import process


def splitting_code(solc: Solc, cores: int) -> str:
    """The stand-in's shell code. -P keeps the user's modules out."""
    words = [
        sys.executable,
        "-P",
        "-m",
        __spec__.name,
        str(cores),
        version_name(solc.version),
        str(solc.path),
    ]
    return f'exec {shlex.join(words)} "$@"'


def _main(cores: str, version: str, *command: str) -> None:
    def ask(request: Mapping[str, Any]) -> Any:
        answer = process.run(command, stdin=json.dumps(request))
        if answer.returncode:
            sys.exit(answer.log)
        return json.loads(answer.stdout)

    request = json.loads(sys.stdin.buffer.read())
    sys.stdout.write(json.dumps(answer_in_parts(request, ask, parse_version(version) or (), int(cores))))


if __name__ == "__main__":
    _main(*sys.argv[1:])
