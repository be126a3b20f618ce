from integrations.cli.entry import launch
from integrations.forge.command import app

launch(app)
