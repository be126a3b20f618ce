"""Joins the reports of a campaign's shards."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.campaign.verdict import Results
from core.report.mutation_json import About
from core.support.errors import UnderstudyError
from integrations.campaign.reports import read_report


def merged(paths: Sequence[Path]) -> tuple[Results, About]:
    reports = [read_report(path) for path in paths]
    first = reports[0][1]
    seen: dict[int, Path] = {}
    for path, (_, about) in zip(paths, reports, strict=True):
        if not (about.shard and first.shard):
            raise UnderstudyError(f"{path} is not the report of a shard", "Run each part with --shard K/N.")
        if (about.campaign, about.shard[1]) != (first.campaign, first.shard[1]):
            raise UnderstudyError(
                f"{path} and {paths[0]} are from different campaigns",
                "Every shard needs the same code, options, tools and number of shards.",
            )
        if about.shard[0] in seen:
            raise UnderstudyError(f"{path} and {seen[about.shard[0]]} are the same shard", "Name each once.")
        seen[about.shard[0]] = path
    count = first.shard[1] if first.shard else 0
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise UnderstudyError(
            f"missing shards: {', '.join(missing)}", "Run them, and name their reports too."
        )
    parts = [results for results, _ in reports]
    verdicts = (item for part in parts for item in part.verdicts.items())
    whole = Results(
        dict(sorted(verdicts, key=lambda item: (item[0].source.path, item[0].span))),
        sorted({test for part in parts for test in part.tests}),
        frozenset(test for part in parts for test in part.flaky),
    )
    return whole, replace(first, shard=None)
