from integrations.cli.entry import launch
from integrations.stubs.command import app

launch(app)
