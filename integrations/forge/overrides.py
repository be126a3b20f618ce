"""The variables that keep forge inside a copy of the project, and its runs repeatable."""

import os
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox
from integrations.forge.arguments import quoted
from integrations.forge.snapshot import ForgeLayout

NO_SCRIPTS = "understudy-no-scripts"


def overrides(layout: ForgeLayout, sandbox: Sandbox) -> dict[str, str]:
    def relative(path: str | Path) -> str:
        return os.path.relpath(layout.root / path, layout.root)

    config = layout.config
    remappings = sorted((r.partition("=") for r in config.remappings), key=lambda r: -len(r[0]))
    settings = {
        "SRC": quoted(relative(config.src)),
        "TEST": quoted(relative(config.test)),
        # forge test never builds scripts, but with a filter it would analyse them on every run.
        "SCRIPT": NO_SCRIPTS,
        "LIBS": f"[{','.join(quoted(relative(lib)) for lib in config.libs)}]",
        "OUT": quoted(relative(layout.out)),
        "CACHE_PATH": quoted(relative(layout.cache)),
        "TEST_FAILURES_FILE": quoted(relative(layout.failures / "last")),
        "REMAPPINGS": "\n".join(
            f"{name}={relative(path)}{'/' * path.endswith('/')}" for name, _, path in remappings
        ),
        "AUTO_DETECT_REMAPPINGS": "false",
        "CACHE": "true",
        "FORCE": "false",
        **({} if config.ffi else {"BUILD_INFO": "false"}),  # it is large, and only a program reads it
        "SIZES": "false",
        "NAMES": "false",
        "DENY": "never",  # a mutant may leave a variable unused
        "DENY_WARNINGS": "false",
        "LINT_LINT_ON_BUILD": "false",
        "DYNAMIC_TEST_LINKING": "false",  # it has run stale bytecode after an edit
        "SHOW_PROGRESS": "false",
        "LIVE_LOGS": "false",
        "VERBOSITY": "0",
        "TRACING_TRACE_DEPTH": "1024",  # traces have to show every call
        **({"ISOLATE": "true"} if layout.reports_gas else {}),  # as a gas report does
        "FUZZ_SEED": quoted(hex(layout.seed)),
        "FUZZ_SHOW_LOGS": "false",
        # Or a traced run holds the traces of 256 inputs, for a report that it never prints.
        **{f"{kind}_GAS_REPORT_SAMPLES": "1" for kind in ("FUZZ", "INVARIANT")},
        "FUZZ_FAILURE_PERSIST_DIR": quoted(relative(layout.failures / "fuzz")),
        "INVARIANT_FAILURE_PERSIST_DIR": quoted(relative(layout.failures / "invariant")),
        "INVARIANT_SHRINK_RUN_LIMIT": "0",
        "INVARIANT_SHOW_METRICS": "true",
        **{f"{kind}_CORPUS_DIR": quoted(relative(path)) for kind, path in layout.corpora.items()},
        **({"CODE_SIZE_LIMIT": str(config.code_size_limit)} if config.code_size_limit else {}),
        **({"CONFIG": str(sandbox.at(layout.config_files[0]))} if "FOUNDRY_CONFIG" in os.environ else {}),
    }
    return {f"FOUNDRY_{name}": value for name, value in settings.items()} | {
        "FORGE_GAS_REPORT": "false",
        "FORGE_ALLOW_FAILURE": "false",
        "RUST_LOG": "error",  # which is how a failing node shows
        "NO_COLOR": "1",
        "PWD": str(sandbox.at(layout.root)),
        # Or forge would install some other repository's submodules.
        "GIT_CEILING_DIRECTORIES": str(sandbox.top),
    }
