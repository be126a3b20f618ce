"""Compiles stubs and real sources with each source's own command, and packs them for the linker."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.c import files
from core.c.checksums import stored_checksum
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.stubs.render.header_records import PREINCLUDED
from core.stubs.sync.cache import Record
from core.support import process
from core.support.errors import UnderstudyError
from core.support.workers import threads, usable_cores

# As nm prints them.
STRONG, WEAK = "ABCDGRST", "VW"
_RENAMED_MAIN = ("-Wno-missing-prototypes", "-Wno-missing-declarations", "-Wno-return-type")
# An edited body need not be as tidy as the project's own code.
_LENIENT = ("-Wno-error", "-Wno-unused-parameter")
# Without these, a call to `read`, `getchar` or `printf` may become one to `__read_chk`, `getc` or `puts`.
PLAIN_CALLS = ("-U_FORTIFY_SOURCE", "-D__NO_INLINE__", "-fno-builtin")


@dataclass(frozen=True)
class Job:
    unit: Unit
    file: Path
    flags: tuple[str, ...] = ()
    # Symbols to define under another name, so that a different definition wins.
    hidden: tuple[str, ...] = ()
    # Symbols to define weakly.
    weak: tuple[str, ...] = ()
    # Headers to include first, without their warnings.
    headers: tuple[str, ...] = ()


def real_job(unit: Unit, *, keep_main: bool) -> Job:
    has_main = not keep_main and re.search(r"\bmain\s*\(", files.read(unit.source))
    return Job(unit, unit.source, _renamed_main(unit) if has_main else ())


def stub_job(unit: Unit, stub: Path, selectors: Iterable[str], hidden: Iterable[str]) -> Job:
    flags = "-iquote", str(unit.source.parent), *(f"-D{selector}" for selector in selectors), *_LENIENT
    has_main = re.search(r"\bmain\s*\(", files.read(stub))
    return Job(unit, stub, flags + (_renamed_main(unit) if has_main else ()), tuple(sorted(hidden)))


def header_job(unit: Unit, stub: Path, record: Record, hidden: Iterable[str], weak: Iterable[str]) -> Job:
    job = stub_job(unit, stub, record.selectors, hidden)
    flags = *job.flags, f"-D{PREINCLUDED}"
    return replace(
        job, flags=flags, weak=tuple(sorted(weak)), headers=tuple(unit.including(record.headers)[1::2])
    )


def state_job(unit: Unit, header: Path, selectors: Iterable[str]) -> Job:
    """A C++ stub's variables without its functions, whose names cannot be hidden."""
    job = stub_job(unit, header, selectors, ())
    return replace(job, flags=(*job.flags, "-w", "-DUTBOT_STUB_FILE", "-DUTBOT_ONLY_STATE", "-x", "c++"))


def _renamed_main(unit: Unit) -> tuple[str, ...]:
    return f"-Dmain=utbot_main_{unit.identity[:8]}", *_RENAMED_MAIN[unit.source.suffix not in (".c", ".h") :]


@dataclass
class Workshop:
    """A folder of objects that every test of a build shares. The caller holds its lock."""

    folder: Path
    ar: str = "ar"
    nm: str = "nm"
    compilers: int = field(default_factory=usable_cores)
    inputs: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    hashes: InputHashes = field(default_factory=InputHashes)
    # Threads may ask for the same object.
    _busy: dict[Path, threading.Lock] = field(default_factory=dict)

    def compile(self, jobs: list[Job]) -> list[Path]:
        with threads(self.compilers) as pool:
            return list(pool.map(self._compile, jobs))

    def merge(self, objects: list[Path], unit: Unit) -> Path:
        """One object from many, so that the linker takes all of them or none."""
        merged = self.folder / f"merged-{stored_checksum(*map(str, objects))[:12]}.o"
        machine = [flag for flag in unit.flags.others if flag.startswith(("-m", "--target="))]
        run_tool(
            [unit.flags.compiler, *machine, "-r", "-nostdlib", "-o", merged, *objects], "cannot merge objects"
        )
        return merged

    def symbols(self, objects: list[Path], kinds: str) -> dict[Path, set[str]]:
        """The names that each object defines, of the STRONG or WEAK kinds."""
        listing = run_tool([self.nm, "-AgP", *objects], "cannot list symbols").stdout if objects else ""
        found: dict[Path, set[str]] = {path: set() for path in objects}
        for file, name in re.findall(rf"^(.+): (\S+) [{kinds}] ", listing, re.M):
            found[Path(file)].add(name)
        return found

    def library_symbols(self, libraries: list[Path]) -> set[str]:
        """The names that archives and shared libraries define. A linker script defines none."""
        names = set()
        for library in libraries:
            table = "-D" if ".so" in library.suffixes else "-g"
            listing = process.run([self.nm, table, "-P", "--defined-only", library]).stdout
            names.update(re.findall(r"(?m)^([^\s@]+)\S* [A-Zi] ", listing))
            self.inputs.add(str(library))
        return names

    def archive(self, objects: list[Path], path: Path) -> None:
        draft = path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        run_tool([self.ar, "qcs", draft, *objects], f"cannot write {path}")
        files.write(path, files.read(draft))
        draft.unlink()

    def _compile(self, job: Job) -> Path:
        command = [*job.unit.flags.command, *job.flags, "-fno-lto"]
        tag = stored_checksum(
            str(job.unit.directory), str(job.file), *command, str((job.hidden, job.weak, job.headers))
        )[:12]
        output = self.folder / f"{job.file.name}-{tag}.o"
        depfile, stamp = output.with_suffix(".d"), output.with_suffix(".stamp")

        def state() -> str:
            read = prerequisites(files.read(depfile))
            paths = [str(job.file), *(str(job.unit.directory / path) for path in read)]
            self.inputs.update(paths)
            return self.hashes.of_command(job.unit, job.unit.flags.compiler) + self.hashes.of(paths)

        with self._busy.setdefault(output, threading.Lock()):
            if not output.exists() or files.read(stamp) != state():
                stamp.unlink(missing_ok=True)
                self._run_compiler(job, command, output, tag)
                files.write(stamp, state())
        return output

    def _run_compiler(self, job: Job, command: list[str], output: Path, tag: str) -> None:
        depfile, renames = output.with_suffix(".d"), output.with_suffix(".h")
        if job.hidden or job.weak:
            lines = [f"#pragma redefine_extname {name} utbot_unused_{tag}_{name}\n" for name in job.hidden]
            lines += [f"#pragma weak {name}\n" for name in job.weak]
            files.write(renames, "".join(lines))
            command[1:1] = ["-include", str(renames)]
        if job.headers:
            first = output.with_suffix(".first.h")
            lines = ["#pragma GCC system_header\n", *(f'#include "{header}"\n' for header in job.headers)]
            files.write(first, "".join(lines))
            command += ["-include", str(first)]
        command += ["-MD", "-MF", str(depfile), "-MT", "object", "-c", str(job.file), "-o", str(output)]
        if warnings := run_tool(command, f"{job.file} does not compile", job.unit.directory).output:
            self.warnings.append(warnings)


def prerequisites(rule: str) -> list[str]:
    """The files after the colon, in a rule that the compiler wrote for make."""
    words = re.findall(r"(?:\\[ #]|[^\s])+", rule.replace("\\\n", " "))[1:]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def run_tool(command: Iterable[str | Path], failure: str, directory: Path | None = None) -> process.Finished:
    finished = process.run(list(command), cwd=directory)
    if finished.returncode:
        raise UnderstudyError(f"{failure}:\n{finished.output}")
    return finished
