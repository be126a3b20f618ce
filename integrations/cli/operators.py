"""`understudy operators`."""

from typing import Annotated

from typer import Option

_PAGE = """\
# Operators

<!-- Written by `understudy operators --markdown`. -->

A campaign uses every operator. `gambit mutate` uses the eleven marked ✓ unless you name others.
`--mutations` takes these names; the ending `-mutation` is optional.

| Operator | Gambit | What it does | Before | After |
|---|---|---|---|---|
{rows}

Where two operators make the same program, the one higher in this table names it.
[Mutants](mutants.md) says which mutants are not made, and why."""


def operators(
    markdown: Annotated[bool, Option("--markdown", help="Print the manual's page.")] = False,
) -> None:
    """List the mutation operators, each with an example."""
    from core.mutation.operators import ALL, GAMBIT
    from integrations.cli import console

    if markdown:
        cells = ((f"`{o.name}`", "✓" * (o in GAMBIT), o.summary, *(f"`{e}`" for e in o.example)) for o in ALL)
        rows = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells)
        console.out.print(_PAGE.format(rows="\n".join(rows)))
        return
    for operator in ALL:
        console.out.print(operator.name, style="bold")
        console.out.print(f"    {operator.summary}")
        console.diff((f"- {operator.example[0]}", f"+ {operator.example[1]}"), indent="    ")
