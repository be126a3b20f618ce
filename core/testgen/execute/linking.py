"""Links a source with what it needs, into one object that cannot reach the outside world."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from core.c import files
from core.c.link_plan import LinkPlan, Precedence
from core.c.objects import STRONG, UNDEFINED, WEAK, CompileJob, ObjectStore, run_tool
from core.stubs.variables import LONGEST_SEQUENCE
from core.testgen.model import outside
from core.testgen.model.linkage import Linkage, LinkedFile, link_name
from core.testgen.model.reading import SourceCursors
from core.testgen.runtime import RUNTIME

# Tests call into the code from one thread, and put all of its variables back between tests.
_RESETTABLE = "-fno-common", "-fdata-sections", "-ffunction-sections", "-D__thread=", "-D_Thread_local="
_SECTION = r"\.(?:text|bss|rodata|data(?:\.rel)?(?:\.ro)?(?:\.local)?)\."

# Gives a job the compiler and flags of one kind of build.
JobAdjuster = Callable[[CompileJob], CompileJob]


def _without_system_calls(job: CompileJob) -> CompileJob:
    """Includes no_system_calls.h first, since it affects only the code that follows it."""
    compiler, *flags = job.unit.flags.command
    command = compiler, "-include", str(RUNTIME / "no_system_calls.h"), *flags
    return replace(job, unit=replace(job.unit, command=command))


@dataclass
class Linker:
    """Compiles what the link plan chooses, and merges it into one object."""

    store: ObjectStore
    root: Path
    objcopy: str = "objcopy"

    def with_statics_exported(self, source: SourceCursors, folder: Path) -> LinkedFile:
        """The source, with its static functions and variables exported under other names."""
        statics = [c.spelling for c in source.functions + source.statics if c.linkage.name == "INTERNAL"]
        # An #include cannot spell every path; -include can.
        lines = [
            f"#undef {name}\n"
            f'extern __typeof__({name}) utbot_static_{name} __attribute__((alias("{name}")));\n'
            for name in statics
        ]
        files.write(folder / "opened.c", "".join([*lines, "typedef int utbot_not_empty;\n"]))
        unit = source.unit
        command = *unit.flags.command, "-include", str(unit.source)
        return LinkedFile(
            Precedence.REAL, frozenset(), CompileJob(replace(unit, command=command), folder / "opened.c")
        )

    def resolve(self, first: LinkedFile, plan: LinkPlan[LinkedFile], adjust: JobAdjuster) -> Linkage:
        """Adds the plan's provider of each undefined symbol, until nothing more is needed."""
        linkage, weak, wanted = Linkage([]), set[str](), set[str]()
        strong, added = set[str](), [first]
        while added:
            linkage.providers += added
            objects = self._compile(added, adjust)
            for names, kinds in (strong, STRONG), (weak, WEAK), (wanted, UNDEFINED):
                names.update(*self.store.symbols(objects, kinds).values())
            self._read_references(objects, linkage.references)
            added = plan.providers_for((wanted | weak) - strong, set(linkage.providers))
        linkage.defined = strong | weak
        linkage.outside = plan.needing_stand_ins(wanted - linkage.defined)
        return linkage

    def link(self, linkage: Linkage, adjust: JobAdjuster, output: Path) -> Path:
        """Merges the providers into `output`, under their link names. Returns the tested source's object."""
        objects = self._compile(linkage.providers, adjust)
        merged, renames = output.with_suffix(".merged"), output.with_suffix(".names")
        script = RUNTIME / "state.ld"
        run_tool(["ld", "-r", "-z", "muldefs", "-T", script, "-o", merged, *objects], "cannot merge objects")
        # Asked again, because another optimisation level can call other functions.
        used = self.store.symbols([merged], UNDEFINED)[merged]
        names = linkage.defined | {name for name in used if not outside.is_harmless(name)}
        own = sorted(name for name in names if link_name(name) != name and not name.startswith("__odr_asan"))
        files.write(
            renames, "".join(f"{name} {link_name(name)}\n" for name in own) or "utbot_none utbot_nil\n"
        )
        run_tool([self.objcopy, f"--redefine-syms={renames}", merged, output], "cannot rename symbols")
        return objects[0]

    def _compile(self, providers: list[LinkedFile], adjust: JobAdjuster) -> list[Path]:
        common: tuple[str, ...] = (
            *_RESETTABLE,
            "-w",
            "-fPIE",
            "-U_FORTIFY_SOURCE",
            f"-fmacro-prefix-map={self.root}/=",
        )
        common += (f"-DUTBOT_GENERATED_TEST={LONGEST_SEQUENCE}",)
        jobs = [_without_system_calls(adjust(provider.job)) for provider in providers]
        return self.store.compile([replace(job, flags=(*job.flags, *common)) for job in jobs])

    def _read_references(self, objects: list[Path], references: Mapping[str, set[str]]) -> None:
        listing = run_tool(["readelf", "-rW", *objects], "cannot read relocations").stdout
        for section in listing.split("'.rela")[1:]:
            if user := re.match(rf"{_SECTION}([^']+)'", section):
                names = re.findall(rf"(?m)^\S+ +\S+ R_\w+ +\S+ +(?:{_SECTION})?(\S+) [-+]", section)
                references[user[1]].update(names)
