from integrations.entry import launch
from integrations.hardhat.command import app

launch(app)
