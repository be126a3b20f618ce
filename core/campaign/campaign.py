"""What every stage of a campaign is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from core.campaign.executor import DryRun, Executor
from core.campaign.options import Listener, Options
from core.campaign.storage.evidence import Evidence, without_flaky
from core.campaign.storage.store import Store
from core.campaign.timing import Timing
from core.campaign.verdict import Results, Verdict
from core.mutation.mutant import Mutant


@dataclass(frozen=True)
class Campaign:
    options: Options
    choose: Callable[[], Mapping[Mutant, Verdict]]  # makes the mutants, each Pending or Ignored
    executor: Executor
    store: Store
    listener: Listener
    timing: Timing
    redact: Callable[[str], str]
    deadline: float | None = None  # for testing mutants, on the monotonic clock
    earlier: Mapping[Mutant, Verdict] = field(default_factory=dict)  # the last report's, in unchanged files

    def evidence(self, mutant: Mutant, dry_run: DryRun) -> Evidence:
        return without_flaky(dry_run.evidence[mutant.source.path], self.executor.flaky)

    def record(self, mutant: Mutant, verdict: Verdict, dry_run: DryRun) -> Verdict:
        """Stores the verdict with its secrets blanked, and returns it so."""
        verdict = verdict.redacted(self.redact)
        self.store.remember(mutant, verdict, self.evidence(mutant, dry_run))
        return verdict


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the results up to that moment."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results
