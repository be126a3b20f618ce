"""Joins the reports of a campaign's shards."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.campaign.verdict import Findings
from core.report.mutation_json import About
from core.support.errors import UnderstudyError
from integrations.campaign.reports import read_report


def merged(paths: Sequence[Path]) -> tuple[Findings, About]:
    reports = [read_report(path) for path in paths]
    first, whole = reports[0][1], Findings()
    seen: dict[int, Path] = {}
    for path, (findings, about) in zip(paths, reports, strict=True):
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
        whole.verdicts |= findings.verdicts
        whole.tests = sorted({*whole.tests, *findings.tests})
        whole.flaky |= findings.flaky
    count = first.shard[1] if first.shard else 0
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise UnderstudyError(
            f"missing shards: {', '.join(missing)}", "Run them, and name their reports too."
        )
    whole.verdicts = dict(
        sorted(whole.verdicts.items(), key=lambda item: (item[0].source.path, item[0].span))
    )
    return whole, replace(first, shard=None)
