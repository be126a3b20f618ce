"""The flags of `mutate`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from integrations.campaign.report_commands import FailOnNew, FailUnder

_TOOL_ARGUMENTS = "understudy.tool_arguments"
_NAMES = "Repeat the flag, or separate names with commas."


class _SplitAtDashes(TyperCommand):
    """Keeps what follows `--` apart from our own paths."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta[_TOOL_ARGUMENTS] = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])


def split_names(values: list[str] | None) -> list[str]:
    """At commas and spaces, but not inside a signature."""
    names, name = [], ""
    for character in " ".join(values or ()) + " ":
        if character not in ", " or name.count("(") > name.count(")"):
            name += character
        elif name:
            names.append(name)
            name = ""
    return [*names, name.strip()] if name else names


def add_mutate_command(app: typer.Typer, tool: str) -> None:
    @app.command(
        cls=_SplitAtDashes,
        help=f"Show which mutants survive `{tool} test`. Its own arguments go after `--`.",
    )
    def mutate(
        context: typer.Context,
        paths: Annotated[
            list[Path] | None,
            Argument(metavar="[PATH]...", help="Files or folders. Default: the project's own sources."),
        ] = None,
        contract: Annotated[
            list[str] | None,
            Option("--contract", "--contracts", metavar="NAME", help=f"Only these contracts. {_NAMES}"),
        ] = None,
        functions: Annotated[
            list[str] | None,
            Option("--function", "--functions", metavar="NAME", help="Only these, by name or signature."),
        ] = None,
        mutations: Annotated[list[str] | None, Option(metavar="NAME", help="Only these operators.")] = None,
        num_mutants: Annotated[
            int | None, Option("--num-mutants", "-n", help="A random sample of this size.")
        ] = None,
        seed: Annotated[int | None, Option("--seed", "-s", help="Chooses the sample. Default: 0.")] = None,
        config: Annotated[Path | None, Option("--json", help="Choose mutants with a Gambit config.")] = None,
        only_list: Annotated[bool, Option("--list", help="Show the mutants and run nothing.")] = False,
        root: Annotated[Path | None, Option(help="The project's folder. Default: found from here.")] = None,
        outdir: Annotated[
            Path | None, Option("--outdir", "-o", help="Default: understudy-out in the root.")
        ] = None,
        jobs: Annotated[
            int | None, Option("--jobs", "-j", metavar="N", help="Workers. Default: one per core.")
        ] = None,
        timeout: Annotated[
            float | None, Option(help="Seconds for a mutant's tests. Default: from the baseline.")
        ] = None,
        strategy: Annotated[
            str | None, Option(metavar="switch|rebuild", help="Compile once (default), or per mutant.")
        ] = None,
        verify: Annotated[int | None, Option(metavar="N", help="Recheck N verdicts by rebuilding.")] = None,
        equivalents: Annotated[
            bool, Option("--equivalents", help="Ignore survivors whose bytecode is the same.")
        ] = False,
        since: Annotated[str | None, Option(metavar="GIT_REF", help="Only lines changed since then.")] = None,
        only: Annotated[list[str] | None, Option(metavar="ID", help="Test just this mutant again.")] = None,
        shard: Annotated[
            str | None, Option(metavar="K/N", help="One of N parts; `merge` joins them.")
        ] = None,
        time_budget: Annotated[
            str | None, Option(metavar="10m", help="Leave what does not fit Pending.")
        ] = None,
        fail_under: FailUnder = None,
        fail_on_new: FailOnNew = None,
        patches: Annotated[
            Path | None, Option(metavar="DIR", help="Also judge these hand-written mutants.")
        ] = None,
        fresh: Annotated[bool, Option("--fresh", help="Reuse no stored verdict or build.")] = False,
        matrix: Annotated[bool, Option("--matrix", help="Run every reaching test; list idle ones.")] = False,
        scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
        verbose: Annotated[
            bool, Option("--verbose", "-v", help="Say why a mutant is rebuilt, or a test runs alone.")
        ] = False,
    ) -> None:
        from integrations.campaign.mutate import MutateCommand

        flags = {
            "paths": [path.absolute() for path in paths or ()],
            "contracts": split_names(contract),
            "functions": split_names(functions),
            "mutations": split_names(mutations),
            "num_mutants": num_mutants,
            "seed": seed,
            "outdir": outdir and outdir.absolute(),
            "jobs": jobs,
            "timeout": timeout,
            "strategy": strategy,
            "verify": verify,
            "since": since,
            "only": split_names(only),
            "shard": shard,
            "time_budget": time_budget,
            "fail_under": fail_under,
            "fail_on_new": fail_on_new and fail_on_new.absolute(),
            "patches": patches and patches.absolute(),
            "fresh": fresh or None,
            "matrix": matrix or None,
            "scheduler": scheduler,
            "equivalents": equivalents or None,
            "verbose": verbose or None,
            "test_args": context.meta[_TOOL_ARGUMENTS],
        }
        MutateCommand(tool, root, flags, config).run(only_list=only_list)
