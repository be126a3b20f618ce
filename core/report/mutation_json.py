"""The public mutation-testing report format, version 2. What it has no field for goes under `config`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from core.campaign.trial import TestId
from core.campaign.verdict import UNDETECTED, Results, Status, Verdict
from core.mutation.members import member_finder
from core.mutation.mutant import Mutant
from core.mutation.subject import Branch, Doubt, Stake, Subject, Topic
from core.solidity.source import Edit, Source, Span
from core.support.grouping import grouped

FORMAT = 1


@dataclass(frozen=True)
class About:
    """What a report says of the campaign itself."""

    version: str
    tools: Mapping[str, str] = field(default_factory=dict)
    campaign: str = ""  # the same for all the shards of one campaign
    shard: tuple[int, int] | None = None
    matrix: bool = False
    command: str = ""  # reruns a mutant, with its id in place of {id}
    repository_prefix: str = ""  # the root's path in its git repository
    root: str = ".."  # the way there from the report's folder
    is_partial: bool = False  # it has only some of its files' mutants


def mutation_json(results: Results, about: About) -> dict[str, Any]:
    verdicts = results.verdicts
    named = (test for verdict in verdicts.values() for test in (*verdict.killers, *verdict.reached_by))
    # As places in the mutant's `coveredBy`.
    infected = {
        mutant.id: _places(verdict.infects, verdict.reached_by)
        for mutant, verdict in verdicts.items()
        if verdict.infects is not None
    }
    additions = {
        "infectedTests": infected,
        "subjects": {
            mutant.id: _subject(mutant.subject)
            for mutant, verdict in verdicts.items()
            if mutant.subject and (verdict.dismissed or verdict.status) in (*UNDETECTED, Status.PENDING)
        },
        "dismissedMutants": {m.id: v.dismissed.value for m, v in verdicts.items() if v.dismissed},
        "root": about.root != About.root and about.root,
        "isPartial": about.is_partial,
    }
    by_source = grouped(verdicts, lambda mutant: mutant.source)
    return {
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "Understudy", "version": about.version, "dependencies": dict(about.tools)},
        "config": {
            "format": FORMAT,
            "about": {
                name: value for name, value in asdict(about).items() if name not in ("root", "is_partial")
            },
            "flakyTests": sorted(map(str, results.flaky)),
            "rebuiltMutants": [mutant.id for mutant, verdict in verdicts.items() if verdict.rebuilt],
            "reusedMutants": [mutant.id for mutant, verdict in verdicts.items() if verdict.is_reused],
            "savedSources": {s.path: s.saved for s in by_source if s.saved},
            "seconds": {stage: round(seconds, 3) for stage, seconds in results.seconds.items()},
            **{name: value for name, value in additions.items() if value},
        },
        "files": {
            source.path: {
                "language": "solidity",
                "source": source.text,
                "mutants": [_mutant(mutant, verdicts[mutant]) for mutant in mutants],
            }
            for source, mutants in by_source.items()
        },
        "testFiles": {
            file: {"tests": [{"id": str(test), "name": f"{test.suite}.{test.name}"} for test in tests]}
            for file, tests in grouped(sorted({*results.tests, *named}), lambda test: test.file).items()
        },
    }


def _subject(subject: Subject) -> dict[str, Any]:
    return {name: value for name, value in vars(subject).items() if value} | {
        "stake": subject.stake.name.lower()
    }


def _read_subject(fields: Mapping[str, Any]) -> Subject:
    def branches(listed: Sequence[Any]) -> tuple[Branch, ...]:
        return tuple(Branch(*branch) for branch in listed)

    caller = fields.get("caller")
    return Subject(
        Topic(fields["topic"]),
        Stake[fields["stake"].upper()],
        fields.get("name", ""),
        branches(fields.get("branches", ())),
        fields.get("removes", False),
        fields.get("differs_if", ""),
        Doubt(fields["doubt"]) if "doubt" in fields else None,
        caller and (caller[0], branches(caller[1])),
    )


def _places(some: Sequence[TestId], among: Sequence[TestId]) -> list[int]:
    chosen = set(some)
    return [index for index, test in enumerate(among) if test in chosen]


def _mutant(mutant: Mutant, verdict: Verdict) -> dict[str, Any]:
    start, end = (mutant.source.position(offset)._asdict() for offset in mutant.span)
    optional = {
        "killedBy": list(map(str, verdict.killers)),
        "coveredBy": list(map(str, verdict.reached_by)),
        "statusReason": verdict.reason or (verdict.log and f"see logs/{mutant.id}.log"),
    }
    return {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "location": {"start": start, "end": end},
        "replacement": mutant.replacement,
        "status": verdict.status.value,
        **{name: value for name, value in optional.items() if value},
    }


def from_mutation_json(report: Mapping[str, Any]) -> tuple[Results, About]:
    """Dismissed mutants get their own verdicts back, since the dismissals may have changed."""
    config = report["config"]
    subjects, dismissed = config.get("subjects", {}), config.get("dismissedMutants", {})
    tests = {
        test["id"]: TestId(file, *test["id"].removeprefix(f"{file}:").split(":", 1))
        for file, listed in report["testFiles"].items()
        for test in listed["tests"]
    }
    verdicts = {}
    rebuilt = set(config["rebuiltMutants"])
    for path, file in report["files"].items():
        source = Source(path, file["source"], config["savedSources"].get(path, ""))
        member_at = member_finder(source)
        for entry in file["mutants"]:
            span = Span(*(source.offset(**entry["location"][edge]) for edge in ("start", "end")))
            edits = (Edit(span, entry["replacement"]),)
            subject = _read_subject(subjects[entry["id"]]) if entry["id"] in subjects else None
            member = member_at(span.end - len(source[span].lstrip().encode()))
            mutant = Mutant(entry["id"], entry["mutatorName"], source, edits, member, (), subject=subject)
            killers = [tests[name] for name in entry.get("killedBy", ())]
            reached_by = [tests[name] for name in entry.get("coveredBy", ())]
            infected = config.get("infectedTests", {}).get(mutant.id)
            verdicts[mutant] = Verdict(
                Status(dismissed.get(mutant.id, entry["status"])),
                killers[0] if killers else None,
                "" if mutant.id in dismissed else entry.get("statusReason", ""),
                other_killers=killers[1:],
                reached_by=reached_by,
                infects=infected and [reached_by[index] for index in infected],
                rebuilt=mutant.id in rebuilt,
            )
    flaky = frozenset(tests[name] for name in config["flakyTests"])
    results = Results(verdicts, list(tests.values()), flaky, seconds=config["seconds"])
    shard = config["about"]["shard"]
    about = config["about"] | {"shard": shard and tuple(shard)}
    return results, About(
        **about, root=config.get("root", About.root), is_partial=config.get("isPartial", False)
    )
