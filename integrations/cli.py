"""The `understudy` command. Command modules import their engines late, so that help is instant."""

from integrations.entry import command_group, launch

app = command_group("Stand-ins for better tests: mutants for Solidity, stubs for C and C++.")


def main() -> None:
    launch(app)
