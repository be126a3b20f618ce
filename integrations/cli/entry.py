"""What every command shares: how it starts, and how failures become exit codes."""

import signal
import sys

import typer

from core.support.errors import UnderstudyError


def command_group(summary: str) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # With a callback, a group of one command still takes that command's name.
    app.callback(help=summary)(lambda: None)
    return app


def launch(app: typer.Typer) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (UnderstudyError, OSError) as failure:
        from integrations.cli import console

        known = failure if isinstance(failure, UnderstudyError) else UnderstudyError(str(failure))
        console.error(str(known), known.hint)
        sys.exit(known.exit_code)
