from integrations.cli.entry import launch
from integrations.gambit.command import app

launch(app)
