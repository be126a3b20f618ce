"""`understudy gambit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from integrations.campaign.command import split_names
from integrations.cli.entry import command_group

app = command_group("Write mutant files, as Gambit does.")

_OLDER_FLAGS = {
    "--solc-basepath": "--solc-base-path",
    "--solc-allowpaths": "--solc-allow-paths",
    "--solc-remapping": "--solc-remappings",
    "--remappings": "--solc-remappings",
}
_TAKE_SEVERAL = ("--mutations", "--functions", "--solc-remappings", "--mids")


class _GambitSpellings(TyperCommand):
    """Takes each spelling of a flag, and several values after one flag."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        repeating = ""
        for word in args:
            if word.startswith("-"):
                flag, equals, value = word.partition("=")
                flag = flag.replace("_", "-") if flag.startswith("--") else flag
                flag = _OLDER_FLAGS.get(flag, flag)
                repeating = flag if flag in _TAKE_SEVERAL else ""
                words.append(flag + equals + value)
            elif repeating and words[-1] != repeating and not (word.endswith(".sol") and "=" not in word):
                words += [repeating, word]
            else:
                words.append(word)
        return super().parse_args(ctx, words)


Names = list[str] | None


@app.command(cls=_GambitSpellings)
def mutate(
    files: Annotated[Names, Argument(metavar="[FILE]...", help="Files to mutate.")] = None,
    filename: Annotated[
        Names, Option("--filename", "-f", metavar="FILE", help="A file to mutate. Repeatable.")
    ] = None,
    config: Annotated[Path | None, Option("--json", "-j", help="A JSON config. Flags override it.")] = None,
    num_mutants: Annotated[
        str | None, Option("--num-mutants", "-n", metavar="N|all", help="Per file. Default: 5.")
    ] = None,
    seed: Annotated[int | None, Option("--seed", "-s", help="Chooses the sample. Default: 0.")] = None,
    random_seed: Annotated[bool, Option("--random-seed", help="Another sample each time.")] = False,
    outdir: Annotated[str | None, Option("--outdir", "-o", metavar="<path>", help="Default: out.")] = None,
    sourceroot: Annotated[
        str | None, Option(metavar="<path>", help="Mutant files keep their paths from here.")
    ] = None,
    contract: Annotated[Names, Option(metavar="NAME", help="Only these contracts.")] = None,
    functions: Annotated[Names, Option(metavar="NAME...", help="Only these functions or modifiers.")] = None,
    mutations: Annotated[
        Names, Option(metavar="NAME...", help="Operators. Default: Gambit's eleven.")
    ] = None,
    solc: Annotated[
        str | None, Option(help="A binary or a version. Default: solc, else by the pragma.")
    ] = None,
    solc_base_path: Annotated[
        str | None, Option(metavar="<path>", help="Where imports are read from.")
    ] = None,
    solc_include_path: Annotated[
        Names, Option(metavar="<path>", help="A further folder to read imports from.")
    ] = None,
    solc_allow_paths: Annotated[
        Names, Option(metavar="<path>", help="A further folder that solc may read.")
    ] = None,
    solc_remappings: Annotated[Names, Option(metavar="PREFIX=PATH...", help="Import remappings.")] = None,
    solc_evm_version: Annotated[str | None, Option(help="The EVM version to compile for.")] = None,
    solc_optimize: Annotated[bool, Option("--solc-optimize", help="Compile with the optimiser.")] = False,
    no_export: Annotated[bool, Option("--no-export", help="Write the lists, but no mutant files.")] = False,
    no_overwrite: Annotated[bool, Option("--no-overwrite", help="Stop if the folder holds mutants.")] = False,
    skip_validate: Annotated[
        bool, Option("--skip-validate", help="Do not check that mutants compile.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show each mutant's diff.")] = False,
) -> None:
    """Write mutants of Solidity files, with no project needed."""
    flags = {
        name: value
        for name, value in locals().items()
        if name not in ("files", "filename", "config", "verbose")
    }
    from integrations.gambit.mutate import write_mutants

    flags |= {name: split_names(flags[name]) for name in ("contract", "functions", "mutations")}
    write_mutants([*(files or ()), *(filename or ())], config, flags, verbose=verbose)


@app.command(cls=_GambitSpellings)
def summary(
    mids: Annotated[Names, Option(metavar="ID...", help="Only these mutants.")] = None,
    mutation_directory: Annotated[Path, Option(help="The folder that `mutate` wrote.")] = Path("out"),
) -> None:
    """Show the diffs of mutants that were written."""
    from integrations.gambit.summary import summarise

    summarise(mutation_directory, split_names(mids))
