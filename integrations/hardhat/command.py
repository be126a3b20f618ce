"""`understudy hardhat`."""

from integrations.campaign.command import add_mutate_command
from integrations.cli.entry import command_group

app = command_group("Mutation testing for Hardhat 2 and 3 projects.")
add_mutate_command(app, "hardhat")
