"""The `understudy` command. Command modules import their engines late, so that help is instant."""

from integrations.campaign.report_commands import dismiss, merge, report, show
from integrations.cli.entry import command_group, launch
from integrations.cli.operators import operators
from integrations.forge import command as forge
from integrations.gambit import command as gambit
from integrations.hardhat import command as hardhat
from integrations.stubs import command as stubs

app = command_group("Stand-ins for better tests: mutants for Solidity, stubs for C and C++.")
app.add_typer(forge.app, name="forge")
app.add_typer(hardhat.app, name="hardhat")
app.add_typer(gambit.app, name="gambit")
for command in operators, report, show, dismiss, merge:
    app.command()(command)
app.add_typer(stubs.app, name="stubs")
app.command("cmake-dir")(stubs.cmake_dir)


def main() -> None:
    launch(app)
