"""Hardhat, as the Builder of a campaign."""

from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import closing
from functools import cached_property
from itertools import count

from core.campaign.preparation.baseline import no_tests
from core.campaign.programs import SwitchedBuild
from core.campaign.sandbox.pins import Pin
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.tool import PlainBuild
from core.campaign.trial import TestId
from core.mutation.generation import Target
from core.mutation.schemata import gates, switch
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from core.support.errors import BaselineError
from integrations.hardhat.analysis import HardhatAnalysis
from integrations.hardhat.artifacts import HardhatArtifact, pins_in, read_artifacts
from integrations.hardhat.copies import RebuiltCopies
from integrations.hardhat.driver import DriverError
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.request import Request
from integrations.hardhat.runner import HardhatRunner
from integrations.hardhat.units import find_units


class HardhatBuilder:
    def __init__(self, project: HardhatProject, targets: Callable[[], Sequence[Target]], jobs: int) -> None:
        self._project = project
        self._targets = targets
        self._jobs = jobs
        self._numbers = count()
        # Tries at a switched build share a sandbox, and so Hardhat's cache, until one of them is handed out.
        self._draft: Sandbox | None = None
        self._edited: Sequence[str] = ()

    @cached_property
    def _mutated(self) -> set[str]:
        return {target.source.path for target in self._targets()}

    @cached_property
    def _artifacts(self) -> list[HardhatArtifact]:
        return read_artifacts(self._project)

    @cached_property
    def _pins(self) -> list[Pin]:
        return pins_in(self._project, self._artifacts, self._mutated)

    def sources(self) -> Iterable[Source]:
        return map(self._project.read, self._project.imports)

    def build_plain(self) -> PlainBuild:
        """Finding the targets has compiled the project. This finds its tests, by running them."""
        project, rebuilt = self._project, RebuiltCopies(self._project, self._pins)
        try:
            units = find_units(
                project.test_files,
                lambda files: rebuilt.test(None, Request(files)),
                self._jobs,
                can_watch=not project.uses_external_node,
            )
        except DriverError as error:
            raise BaselineError(
                f"the unmutated project does not run its tests:\n{error}", "Fix that first."
            ) from None
        if not (units.files or project.suite_files):
            raise no_tests()
        analysis = HardhatAnalysis(project, units, self._artifacts, self._mutated)
        suites = [*units.files, *(TestId(file, "") for file in project.suite_files)]
        runner = HardhatRunner(project, self._pins, units, analysis, rebuilt)
        return PlainBuild(suites, self._pins, analysis, runner)

    def build_switched(
        self, sources: Sequence[Source], only: Set[str] | None = None
    ) -> SwitchedBuild | list[Diagnostic]:
        sandbox, errors = self._build_draft(sources)
        if errors:
            return errors
        self._draft, self._edited = None, ()
        return SwitchedBuild(sandbox, [source.path for source in sources])

    def compiles(self, sources: Sequence[Source], *, with_tests: bool) -> bool:
        return not self._build_draft(sources)[1]

    def _build_draft(self, sources: Sequence[Source]) -> tuple[Sandbox, list[Diagnostic]]:
        project, placed = self._project, {source.path: source for source in sources}
        top = project.scratch / f"switched-{next(self._numbers)}"
        self._draft = draft = self._draft or project.clone(project.plain, top)
        for source in (*map(project.read, self._edited), *sources):
            draft.write(project.root / source.path, source.text)
        self._edited = list(placed)
        with closing(project.start(draft)) as driver:
            try:
                pins = (pin.digits for pin in self._pins)
                driver.ask("build", varying=[switch.MARKER, gates.PATTERN, *pins])
            except DriverError as error:
                return draft, diagnostics_in(str(error), lambda unit: placed.get(unit.removeprefix("./")))
        return draft, []
