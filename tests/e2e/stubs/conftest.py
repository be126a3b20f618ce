import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from core.c.commands import read_database
from core.stubs.layout import Layout
from core.stubs.render.header_records import is_edited
from core.stubs.sync.folder import sync

REPOSITORY = Path(__file__).parents[3]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
# Without bytecode on disk, every command that a test starts would compile our modules again.
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
STRICT = ["-Wall", "-Wextra", "-Werror"]


class Project:
    """A C project in a scratch folder, driven with the real tools."""

    repository = REPOSITORY

    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        (self.root / name).write_bytes(text.replace(old, new).encode())

    def run(self, *command, status=0, env=ENVIRONMENT):
        """Gives the output. A status of None means any failure."""
        done = subprocess.run(
            command, cwd=self.root, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert done.returncode != 0 if status is None else done.returncode == status, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def add_python_traps(self):
        """A user's own modules, named like ours and like some that we import late. Importing one fails."""
        names = "core/__init__", "integrations/__init__", "angr", "clang", "json", "multiprocessing"
        self.write({f"{name}.py": f"raise SystemExit('imported {name} from the project')" for name in names})

    def command(self, *arguments, status=0):
        return self.run(sys.executable, "-P", "-m", "integrations.stubs", "sync", *arguments, status=status)

    def database(self, sources, flags=(), build="build", compiler="gcc"):
        entries = [
            {"directory": str(self.root), "file": name, "arguments": [compiler, *flags, "-c", name]}
            for name in sources
        ]
        self.write({f"{build}/compile_commands.json": json.dumps(entries)})
        return self.root / build / "compile_commands.json"

    def sync(self, source="a.c", flags=(), build="build", compiler="gcc", **options):
        """Syncs in this process, which is quicker than the command."""
        database = self.database([source], flags, build, compiler)
        layout = Layout(self.root, self.root / "tests/stubs", database.parent)
        return sync(read_database(database), layout, jobs=0, **options)[0]

    def symbols(self, source, flags=(), compiler="gcc"):
        self.run(compiler, *flags, "-c", source, "-o", "object.o")
        rows = map(str.split, self.run("nm", "-gP", "--defined-only", "object.o").splitlines())
        return {
            f"{name} (weak)" if kind in "VW" else name
            for name, kind, *_ in rows
            if not name.startswith("utbot_")
        }

    def assert_stands_in(self, source="a.c", flags=(), build="build", compilers=("gcc", "clang")):
        """The stub compiles without warnings, and defines what the source does and nothing more."""
        outcome = self.sync(source, flags, build, compilers[0])
        assert not outcome.error, outcome.error
        real = self.symbols(source, [*flags, "-w"], compilers[0])
        selectors = [f"-D{name}" for record in outcome.records.values() for name in record.selectors]
        for compiler in compilers:
            stub = self.symbols(outcome.stub.code, [*flags, *STRICT, *selectors], compiler)
            assert real <= stub
            assert all("_symbolic" in name for name in stub - real)
        before = outcome.stub.code.read_bytes(), outcome.stub.header.read_bytes()
        assert not is_edited(before[1].decode(errors="surrogateescape"), "")
        assert str(self.root).encode() not in b"".join(before)
        for record in (self.root / "tests/stubs/.cache").glob("*.json"):
            record.write_text(record.read_text().replace('"stub_digest": "', '"stub_digest": "x'))
        assert self.sync(source, flags, build, compilers[0]).status == "unchanged"
        return outcome

    def configure(self, body, *options, generator="Ninja", status=0, languages="C"):
        head = f"cmake_minimum_required(VERSION 3.22)\nproject(p {languages})\n"
        head += "find_package(UTBotStubs REQUIRED)\n"
        self.write({"CMakeLists.txt": head + textwrap.dedent(body)})
        package = f"-DUTBotStubs_DIR={REPOSITORY / 'cmake'}"
        # Proving that the compiler works is most of a configure's time.
        quick = (
            f"-DCMAKE_{languages.split()[0]}_COMPILER_WORKS=1",
            f"-DCMAKE_{languages.split()[0]}_ABI_COMPILED=1",
        )
        output = self.run("cmake", "-B", "out", "-G", generator, package, *quick, *options, status=status)
        assert "CMake Warning" not in output, output
        return " ".join(output.split())

    def build(self, *targets, status=0):
        return self.run("cmake", "--build", "out", "-j", "4", "--target", *targets, status=status)

    def output_of(self, target):
        self.build(target)
        return self.run(f"out/{target}")


@pytest.fixture
def project(tmp_path):
    root = tmp_path.resolve() / "my prøject"
    root.mkdir()
    return Project(root)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project").resolve())
