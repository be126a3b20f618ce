"""Builds a source in five ways: one for the solver, and four that differ where C leaves things open."""

import platform
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.objects import CompileJob, run_tool
from core.support import process
from core.support.errors import UnderstudyError
from core.testgen.emit import cpp_view
from core.testgen.execute.linking import Linker
from core.testgen.model.subject import SourceUnderTest
from core.testgen.runtime import RUNTIME

# The project's flags that change what its code means.
_MEANINGFUL = re.compile(
    r"-std=|-ansi$|-pthread$|-f(no-)?(short-enums|short-wchar|(un)?signed-char|ms-extensions|gnu89-inline"
    r"|wrapv|strict-aliasing|strict-overflow|builtin(-\w+)?|pack-struct(=\d+)?)$|-m(sse|ssse|avx|aes|pclmul|bmi)"
)
_ZERO, _PATTERN = "-ftrivial-auto-var-init=zero", "-ftrivial-auto-var-init=pattern"
_TRACED = "-O0", "--coverage", "-fsanitize-coverage=trace-pc"
_SANITIZERS = "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"
_OTHER_DAY = '-D__DATE__="Feb 29 2000"', '-D__TIME__="23:59:60"', '-D__TIMESTAMP__=""'
_OLDEST_GCC = 12


@dataclass(frozen=True)
class Build:
    """One way to compile and run the code under test. Calling it gives a job this build's flags."""

    name: str
    flags: tuple[str, ...]
    # Seeds the contents of memory that nothing has written yet.
    fill: int = 0
    milliseconds: int = 2000

    def __call__(self, job: CompileJob) -> CompileJob:
        flags = job.unit.flags
        command = (
            "gcc",
            *filter(_MEANINGFUL.match, flags.others),
            *(w for pair in flags.preprocessor for w in pair),
        )
        return replace(job, unit=replace(job.unit, command=command), flags=(*job.flags, *self.flags))


SYMBOLIC = Build("symbolic", ("-O0", "-fno-stack-protector", "-fno-jump-tables", "-D__NO_CTYPE"))
TRACED = Build("traced", (*_TRACED, _ZERO), milliseconds=200)
# Memcheck runs this one too. If stack slots were reused, it would miss an uninitialised variable.
REFILLED = Build("refilled", (*_TRACED, *_OTHER_DAY, "-fstack-reuse=none"), fill=0xA5)
OPTIMISED = Build("optimised", ("-O2", _PATTERN), fill=0x01)
SANITIZED = Build("sanitized", ("-O0", *_SANITIZERS, _PATTERN), fill=0x7E)


@dataclass(frozen=True)
class Program:
    """The executable of one build, with the offset of each symbol in it."""

    build: Build
    path: Path
    offsets: dict[str, int]
    # The object of the source under test, beside which gcov's notes lie.
    own_object: Path


def check_host() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise UnderstudyError("generating tests needs Linux on x86-64", "Run it in a container.")
    version = process.run(["gcc", "-dumpversion"]).stdout.strip()
    if int(version.partition(".")[0] or 0) < _OLDEST_GCC:
        raise UnderstudyError(f"generating tests needs gcc {_OLDEST_GCC} or later, and found {version}")
    header = process.run(["gcc", "-E", "-x", "c", "-"], stdin="#include <valgrind/memcheck.h>\n")
    if header.returncode or not shutil.which("valgrind"):
        raise UnderstudyError(
            "generating tests needs valgrind and its headers, to notice uses of uninitialised memory",
            "Install it: apt install valgrind, or dnf install valgrind-devel",
        )


def build_programs(subject: SourceUnderTest, linker: Linker, folder: Path) -> dict[Build, Program]:
    files.write(folder / "driver.cpp", cpp_view.driver(subject))
    runner, models, driver = linker.store.compile(
        [
            _plain_job("gcc", RUNTIME / "runner.c", "-O1"),
            _plain_job("gcc", RUNTIME / "models.c", "-O1", "-fno-builtin", "-fno-stack-protector"),
            _plain_job("g++", folder / "driver.cpp", "-O0", "-fno-exceptions", "-fno-stack-protector"),
        ]
    )
    wrapped = "-Wl,--wrap=exit,--wrap=malloc,--wrap=calloc,--wrap=realloc"
    programs = {}
    for build in SYMBOLIC, TRACED, REFILLED, OPTIMISED, SANITIZED:
        path, linked = folder / build.name, folder / f"{build.name}.o"
        own_object = linker.link(subject.linkage, build, linked)
        rest: list[str | Path] = [runner, wrapped, "-pie", "-Wl,-z,now", "-lm"]
        if "--coverage" in build.flags:
            rest += ["-Wl,-u,__gcov_dump"]
        if build is SYMBOLIC:
            rest = [models, "-pie", "-nostdlib", "-Wl,-e,0", "-lm", "-lc", "-lgcc"]
        run_tool(["gcc", *build.flags, linked, driver, *rest, "-o", path], "cannot link the code under test")
        listing = run_tool(["nm", "-gP", "--defined-only", path], "cannot list symbols").stdout
        offsets = {name: int(at, 16) for name, at in re.findall(r"(?m)^([^ @]+)\S* \w (\w+)", listing)}
        programs[build] = Program(build, path, offsets, own_object)
    return programs


def _plain_job(compiler: str, file: Path, *flags: str) -> CompileJob:
    return CompileJob(Unit(file, RUNTIME, (compiler,)), file, ("-w", "-fPIE", *flags))
