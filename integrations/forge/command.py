"""`understudy forge`."""

from integrations.campaign.command import add_mutate_command
from integrations.cli.entry import command_group

app = command_group("Mutation testing for Foundry projects.")
add_mutate_command(app, "forge")
