"""The command line, and one package per outside tool."""

import sys

# `python -m` looks for modules in the working folder first, where a project's own `core/` would hide ours.
if (
    sys.argv[:1] == ["-m"]
    and not sys.flags.safe_path
    and __file__ != f"{sys.path[0]}/integrations/__init__.py"
):
    del sys.path[0]
