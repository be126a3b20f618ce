"""Which mutants a campaign has: those asked for, less what is unchanged, ignored or another shard's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from core.campaign.verdict import Status, Verdict
from core.mutation import operators
from core.mutation.generation import Selection, Target, generate, sample
from core.mutation.ignoring import rules_in
from core.mutation.mutant import Mutant
from core.support.errors import UnderstudyError, unknown_name
from core.support.hashing import digest, hash_file
from integrations.campaign import git, reports
from integrations.campaign.patches import patch_files, read_patches
from integrations.campaign.settings import Settings
from integrations.campaign.sources import is_test_contract
from integrations.gambit.config import read_config

_CHOOSE_NOTHING = {
    "fail_on_new",
    "fail_under",
    "fresh",
    "jobs",
    "scheduler",
    "time_budget",
    "verbose",
    "verify",
}


@dataclass(frozen=True)
class _Request:
    """The settings give one request, and a Gambit config one per entry."""

    file: Path | None  # none for every target
    selection: Selection
    count: int | None
    seed: int


class Chooser:
    """Makes the mutants that the settings, or a Gambit config, ask for."""

    def __init__(self, root: Path, settings: Settings, config: Path | None, flags: Mapping[str, Any]) -> None:
        self._root = root
        self._settings = settings
        self._requests = _from_config(config, flags) if config else [_from_settings(settings)]
        self._base = settings.since and git.merge_base(root, settings.since)
        self._rules = cache(lambda source: list(rules_in(source)))
        self.paths = [request.file for request in self._requests if request.file] or settings.paths
        choices = settings.model_dump(exclude=_CHOOSE_NOTHING)
        patches = (
            {str(file): hash_file(file) for file in patch_files(settings.patches)} if settings.patches else {}
        )
        self.fingerprint = digest(choices, config and hash_file(config), self._base, patches)
        narrowing = (
            settings.contracts,
            settings.functions,
            settings.mutations,
            settings.num_mutants,
            settings.only,
        )
        self.is_partial = bool(
            config or settings.since or any(narrowing)
        )  # it leaves out some of a file's mutants
        self.all_shards = ""  # a hash of the mutants of every shard

    def choose(self, targets: Sequence[Target]) -> dict[Mutant, Verdict]:
        settings = self._settings
        by_id = self._retested(targets)
        if not by_id:
            sources = {target.source.path: target.source for target in targets}
            patches = list(read_patches(settings.patches, self._root, sources)) if settings.patches else []
            made = (mutant for request in self._requests for mutant in self._requested(request, targets))
            by_id = {mutant.id: mutant for mutant in (*made, *patches)}
        if not (by_id or self._base):
            raise UnderstudyError(
                f"nothing to mutate in the {len(targets)} chosen source files that the project builds",
                "Check the paths, --contract, --functions and --mutations.",
            )
        for missing in (name for name in settings.only if name not in by_id):
            raise unknown_name("mutant", missing, by_id)
        self.all_shards = digest(sorted(by_id))
        index, count = settings.shard or (1, 1)
        mutants = [by_id[name] for name in settings.only or sorted(by_id)[index - 1 :: count]]
        order = {name: number for number, name in enumerate(by_id)}
        mutants.sort(key=lambda mutant: (mutant.source.path, mutant.span.start, order[mutant.id]))
        return {mutant: self._first_verdict(mutant) for mutant in mutants}

    def _retested(self, targets: Sequence[Target]) -> dict[str, Mutant]:
        """The mutants of --only, if they are where the last report has them. That spares making others."""
        ids, outdir = frozenset(self._settings.only), self._settings.outdir
        if not (ids and (outdir / reports.REPORT).exists()):
            return {}
        paths = {m.source.path for m in reports.read_folder(outdir)[0].with_earlier().verdicts if m.id in ids}
        chosen = tuple(dict.fromkeys(o for request in self._requests for o in request.selection.operators))
        targets = [target for target in targets if target.source.path in paths]
        found = generate(targets, Selection(operators=chosen, ids=ids), is_test=is_test_contract)
        return {mutant.id: mutant for mutant in found} if len(found) == len(ids) else {}

    def _requested(self, request: _Request, targets: Sequence[Target]) -> list[Mutant]:
        file = request.file and request.file.resolve()
        targets = [t for t in targets if file in (None, (self._root / t.source.path).resolve())]
        found = generate(targets, request.selection, is_test=is_test_contract)
        if base := self._base:
            changed = cache(lambda source: git.changed_lines(self._root, base, source))
            found = [mutant for mutant in found if not changed(mutant.source).isdisjoint(mutant.lines)]
        return sample(found, request.count, request.seed)

    def _first_verdict(self, mutant: Mutant) -> Verdict:
        globs = (glob for glob in self._settings.ignore if fnmatch(mutant.source.path, glob))
        reasons = [rule.reason for rule in self._rules(mutant.source) if rule.covers(mutant)]
        reasons += (f"Ignored by the setting {glob}" for glob in globs)
        return Verdict(Status.IGNORED, reason=reasons[0]) if reasons else Verdict(Status.PENDING)


def _from_settings(settings: Settings) -> _Request:
    chosen = operators.named(settings.mutations) or operators.ALL
    selection = Selection(tuple(settings.contracts), tuple(settings.functions), chosen)
    return _Request(None, selection, settings.num_mutants, settings.seed)


def _from_config(config: Path, flags: Mapping[str, Any]) -> list[_Request]:
    if any(flags[name] for name in ("paths", "contracts", "functions", "mutations")):
        raise UnderstudyError(
            "--json chooses the files, functions and operators", "Drop it, or the other choices."
        )
    entries = read_config(
        config, {name: flags[name] for name in ("num_mutants", "seed") if flags[name] is not None}
    )
    return [
        _Request(entry.file, entry.selection(operators.ALL), entry.count(None), entry.seed())
        for entry in entries
    ]
