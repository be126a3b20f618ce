"""Links a source with what it needs, into one object that cannot reach the outside world."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.c import files
from core.c.objects import STRONG, WEAK, Job, Workshop, run_tool
from core.testgen.model import outside
from core.testgen.model.reading import Source
from core.testgen.runtime import RUNTIME

LONGEST_SEQUENCE = 4
# Tests call into the code from one thread, and put all of its variables back between tests.
_RESETTABLE = "-fno-common", "-fdata-sections", "-ffunction-sections", "-D__thread=", "-D_Thread_local="
_SECTION = r"\.(?:text|bss|rodata|data(?:\.rel)?(?:\.ro)?(?:\.local)?)\."

# Gives a job the compiler and flags of one kind of build.
Flavour = Callable[[Job], Job]


@dataclass(frozen=True)
class Provider:
    """A real source or a stub, and the symbols that it defines."""

    job: Job
    symbols: frozenset[str]

    @property
    def is_stub(self) -> bool:
        return self.job.file != self.job.unit.source


@dataclass
class Linkage:
    # The source under test comes first.
    providers: list[Provider]
    defined: set[str] = field(default_factory=set)
    # What no provider defines, and is not harmless.
    outside: set[str] = field(default_factory=set)
    references: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def reached_from(self, symbol: str) -> list[str]:
        reached = [symbol]
        for name in reached:
            reached += sorted(self.references.get(name, set()).difference(reached))
        return reached


def link_name(symbol: str, *, is_static: bool = False) -> str:
    """The project's names get a prefix, so that they never meet those of libc or GoogleTest."""
    if is_static:
        return f"utbot_c_utbot_static_{symbol}"
    return symbol if re.search(r"_symbolic_?(_sequence(_length)?)?$", symbol) else f"utbot_c_{symbol}"


def _guarded(job: Job) -> Job:
    """The guard acts only on what comes after it, so it is the first thing that the compiler reads."""
    compiler, *flags = job.unit.flags.command
    command = compiler, "-include", str(RUNTIME / "no_system_calls.h"), *flags
    return replace(job, unit=replace(job.unit, command=command))


@dataclass
class Linker:
    workshop: Workshop
    root: Path
    objcopy: str = "objcopy"

    def opened(self, source: Source, folder: Path) -> Provider:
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
        return Provider(Job(replace(unit, command=command), folder / "opened.c"), frozenset())

    def resolve(self, first: Provider, candidates: Sequence[Provider], flavour: Flavour) -> Linkage:
        """Takes what a linker would take from an archive of the candidates."""
        linkage, weak, wanted = Linkage([]), set[str](), set[str]()
        strong, added = set[str](), [first]
        while added:
            linkage.providers += added
            objects = self._compile(added, flavour)
            for names, kinds in (strong, STRONG), (weak, WEAK), (wanted, "Uvw"):
                names.update(*self.workshop.symbols(objects, kinds).values())
            self._read_references(objects, linkage.references)
            missing, added = (wanted | weak) - strong, []
            for candidate in candidates:
                if candidate.symbols & missing and candidate not in linkage.providers:
                    added.append(candidate)
                    missing -= candidate.symbols
        linkage.defined = strong | weak
        linkage.outside = {name for name in wanted - linkage.defined if not outside.is_harmless(name)}
        return linkage

    def seal(self, linkage: Linkage, flavour: Flavour, output: Path) -> Path:
        """Writes the object, and returns the source's own."""
        objects = self._compile(linkage.providers, flavour)
        merged, renames = output.with_suffix(".merged"), output.with_suffix(".names")
        script = RUNTIME / "state.ld"
        run_tool(["ld", "-r", "-z", "muldefs", "-T", script, "-o", merged, *objects], "cannot merge objects")
        # Asked again, because another optimisation level can call other functions.
        used = self.workshop.symbols([merged], "Uvw")[merged]
        names = linkage.defined | {name for name in used if not outside.is_harmless(name)}
        own = sorted(name for name in names if link_name(name) != name and not name.startswith("__odr_asan"))
        files.write(
            renames, "".join(f"{name} {link_name(name)}\n" for name in own) or "utbot_none utbot_nil\n"
        )
        run_tool([self.objcopy, f"--redefine-syms={renames}", merged, output], "cannot rename symbols")
        return objects[0]

    def _compile(self, providers: list[Provider], flavour: Flavour) -> list[Path]:
        common: tuple[str, ...] = (
            *_RESETTABLE,
            "-w",
            "-fPIE",
            "-U_FORTIFY_SOURCE",
            f"-fmacro-prefix-map={self.root}/=",
        )
        common += (f"-DUTBOT_GENERATED_TEST={LONGEST_SEQUENCE}",)
        jobs = [_guarded(flavour(provider.job)) for provider in providers]
        return self.workshop.compile([replace(job, flags=(*job.flags, *common)) for job in jobs])

    def _read_references(self, objects: list[Path], references: Mapping[str, set[str]]) -> None:
        listing = run_tool(["readelf", "-rW", *objects], "cannot read relocations").stdout
        for section in listing.split("'.rela")[1:]:
            if user := re.match(rf"{_SECTION}([^']+)'", section):
                names = re.findall(rf"(?m)^\S+ +\S+ R_\w+ +\S+ +(?:{_SECTION})?(\S+) [-+]", section)
                references[user[1]].update(names)
