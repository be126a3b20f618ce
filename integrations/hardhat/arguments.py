"""The arguments that the user gave for `hardhat test`."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.support.errors import UnderstudyError

_RUNNERS = ("solidity", "mocha", "nodejs")
_OPTIONS = {"--grep": "grep", "--network": "network", "--config": "config", "--build-profile": "profile"}


def driver_options(root: Path, words: Sequence[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--bail", "--no-compile", "--parallel", action="store_true", dest="without_effect")
    for flag, name in _OPTIONS.items():
        parser.add_argument(flag, dest=name)
    hint = f"After `--`, give test files, a runner's name, or {', '.join(_OPTIONS)}."
    try:
        parsed, unknown = parser.parse_known_intermixed_args(words)
    except argparse.ArgumentError as error:
        raise UnderstudyError(str(error), hint) from error
    if unknown:
        raise UnderstudyError(f"Hardhat's {unknown[0]} cannot be used in a campaign", hint)
    runner = parsed.files.pop(0) if parsed.files and parsed.files[0] in _RUNNERS else None
    for name in filter(None, (*parsed.files, parsed.config)):
        if not (root / name).is_file():
            raise UnderstudyError(
                f"{root / name} is not a file", "Paths after `--` count from the project's root."
            )
    # Relative, so that they name files in a copy of the project.
    files = [os.path.relpath(root / name, root) for name in parsed.files]
    config = parsed.config and os.path.relpath(root / parsed.config, root)
    return vars(parsed) | {"files": files, "runner": runner, "config": config}
