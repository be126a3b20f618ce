"""The `understudy` command. Command modules import their engines late, so that help is instant."""

from integrations.entry import command_group, launch
from integrations.forge import command as forge

app = command_group("Stand-ins for better tests: mutants for Solidity, stubs for C and C++.")
app.add_typer(forge.app, name="forge")


def main() -> None:
    launch(app)
