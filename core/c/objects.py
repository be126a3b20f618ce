"""Compiles files into a cache of objects, lists their symbols, and merges or archives them."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from core.c import files
from core.c.checksums import stored_checksum
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.support import process
from core.support.errors import UnderstudyError
from core.support.workers import threads, usable_cores

# Kinds of symbol, as the letters that nm prints.
STRONG, WEAK, UNDEFINED = "ABCDGRST", "VW", "Uvw"


@dataclass(frozen=True)
class CompileJob:
    """One file to compile with a unit's command: the unit's own source, or a stub of it."""

    unit: Unit
    file: Path
    flags: tuple[str, ...] = ()
    # Symbols to define under another name, so that a different definition wins.
    hidden: tuple[str, ...] = ()
    # Symbols to define weakly.
    weak: tuple[str, ...] = ()
    # Headers to include first, without their warnings.
    headers: tuple[str, ...] = ()


@dataclass
class ObjectStore:
    """A folder of objects that every test of a build shares. The caller holds its lock."""

    folder: Path
    ar: str = "ar"
    nm: str = "nm"
    compilers: int = field(default_factory=usable_cores)
    # Every file that the objects depend on, for the build tool.
    inputs: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    hashes: InputHashes = field(default_factory=InputHashes)
    # Threads may ask for the same object.
    _busy: dict[Path, threading.Lock] = field(default_factory=dict)

    def compile(self, jobs: list[CompileJob]) -> list[Path]:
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
        """Each object's symbols of these kinds, such as `STRONG + WEAK`."""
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

    def _compile(self, job: CompileJob) -> Path:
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

    def _run_compiler(self, job: CompileJob, command: list[str], output: Path, tag: str) -> None:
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
