from integrations.cli.entry import launch
from integrations.hardhat.command import app

launch(app)
