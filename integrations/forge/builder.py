"""forge, as the Builder of a campaign."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import count

from core.campaign.programs import SwitchedBuild
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.tool import PlainBuild
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from core.support.process import Finished
from integrations.forge.arguments import skipping
from integrations.forge.build_output import BuildOutput
from integrations.forge.built_project import BuiltProject
from integrations.forge.kept_builds import KeptBuilds
from integrations.forge.project import ForgeProject
from integrations.forge.runner import ForgeRunner
from integrations.forge.solc_proxy import splitting_code


class ForgeBuilder:
    def __init__(self, project: ForgeProject, kept: KeptBuilds, jobs: int) -> None:
        self._jobs = jobs
        self._kept = kept
        self._project = project
        self._numbers = count()
        # Tries at a switched build share a sandbox, and so forge's cache, until one of them is handed out.
        self._draft: Sandbox | None = None
        self._edited: Sequence[str] = ()
        self._variables: Mapping[str, str] = {}

    def sources(self) -> Iterable[Source]:
        return map(self._project.read, self._project.compilations)

    def build_plain(self) -> PlainBuild:
        built = BuiltProject(self._project, self._kept)
        tests = {suite: built.tests_of([suite]) for suite in built.listed}
        # forge's list does not say which overloads of a name the filters let in.
        listed = {suite: found for suite, found in tests.items() if len(found) == len(built.listed[suite])}
        return PlainBuild(list(built.listed), built.pins, built.analysis, ForgeRunner(built), listed)

    def build_switched(
        self, sources: Sequence[Source], only: Set[str] | None = None
    ) -> SwitchedBuild | list[Diagnostic]:
        project, placed = self._project, {source.path: source for source in sources}
        unneeded = (
            self._unchanged_tests if only is None else self._test_code(project.compilations.keys() - only)
        )
        while True:
            sandbox, built = self._build_draft(
                sources, skipping(unneeded - placed.keys()), is_alone=bool(only)
            )
            if built.returncode:
                return self._errors(built, sandbox, placed)
            output = BuildOutput(project, sandbox)
            units = {unit for file in output.cache["files"].values() for unit in file["imports"]}
            # forge leaves out the artifacts of a skipped file even if another imports it.
            if not (imported := unneeded and unneeded & {project.name_of(unit, sandbox) for unit in units}):
                break
            unneeded -= imported
        if only is None:
            self._kept.keep(sandbox, built.seconds, list(placed))
        self._draft, self._edited = None, ()
        lacks = unneeded - set(output.names.values())
        for name in lacks:
            sandbox.at(project.layout.path(name)).unlink()  # or `forge test` would build it
        return SwitchedBuild(sandbox, list(placed), lacks, max(built.seconds, self._kept.cold_seconds))

    def compiles(self, sources: Sequence[Source], *, with_tests: bool) -> bool:
        words = (
            skipping(self._unchanged_tests) if with_tests else ["--", *(source.path for source in sources)]
        )
        return not self._build_draft(sources, words)[1].returncode

    @cached_property
    def _unchanged_tests(self) -> frozenset[str]:
        """A retest has stored verdicts for the test files that are as the whole campaign had them."""
        return self._test_code(self._kept.unchanged_since_campaign())

    def _errors(self, built: Finished, sandbox: Sandbox, placed: Mapping[str, Source]) -> list[Diagnostic]:
        return diagnostics_in(built.output, lambda unit: placed.get(self._project.name_of(unit, sandbox)))

    def _test_code(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(self._project.is_test_code, names))

    def _build_draft(
        self, sources: Sequence[Source], words: Sequence[str], *, is_alone: bool = False
    ) -> tuple[Sandbox, Finished]:
        project = self._project
        if not self._draft:
            name = f"switched-{next(self._numbers)}"
            self._draft = project.new_copy(name)
            is_warm = self._kept.restore(self._draft, [source.path for source in sources])
            # A cold plain build takes one.
            cores = self._jobs if is_warm or is_alone else max(1, self._jobs - 1)
            self._variables = project.compilers.stand_ins(
                project.scratch / f"{name}-compilers", lambda solc: splitting_code(solc, cores)
            )
        for source in (*map(project.read, self._edited), *sources):
            self._draft.write(project.layout.path(source.path), source.text)
        self._edited = [source.path for source in sources]
        return self._draft, project.build(self._draft, words, variables=self._variables)
