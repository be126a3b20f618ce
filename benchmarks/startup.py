"""Times `--help` against a bare Python start that imports Typer: the median of 21 runs each, in turns."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

UNDERSTUDY = str(Path(sys.executable).with_name("understudy"))
COMMANDS = {
    "import typer": [sys.executable, "-c", "import typer"],
    **{
        f"understudy {words} --help": [UNDERSTUDY, *words.split(), "--help"]
        for words in ("", "forge mutate", "hardhat mutate", "gambit mutate", "stubs sync", "stubs tests")
    },
}


def seconds(command: list[str]) -> float:
    started = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def main() -> None:
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(21)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name}: {median:.3f} s, {median / medians[0]:.2f}x")


if __name__ == "__main__":
    main()
