"""Makes libclang read a file as the project's own compiler would: same macros, headers and target."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.c.commands import Unit
from core.support import process
from core.support.errors import UnderstudyError

# The flags that change how C is parsed. The others act through the macros that they predefine.
_LANGUAGE_FLAG = re.compile(
    r"-ansi$|-m(32|64)$|-trigraphs$|-f(no-)?(short-enums|short-wchar|(un)?signed-char|ms-extensions"
    r"|char8_t|gnu89-inline|freestanding|builtin|blocks|asm|declspec|pack-struct(=\d+)?)$|-std=(?!\w+2y)"
)
_PROCESSOR_FLAG = re.compile(r"-m(cpu=|arch=|fpu=|float-abi=|abi=|mcu=|thumb$|arm$)|-O[0-3sg]?$")
_KNOWN_TARGET = re.compile(
    r"(x86_64|i\d86|arm|thumb|aarch64|riscv|mips|powerpc|ppc|avr|msp430|sparc|s390x|loongarch|wasm)"
)
_TARGET_BY_POINTER_SIZE = {"2": "msp430", "4": "riscv32", "8": "riscv64"}

# What headers use once they believe that they are talking to gcc.
_GCC_DIALECT = """
#if !defined __cplusplus || __GNUC__ >= 13
typedef float _Float32;
typedef double _Float64, _Float32x;
typedef long double _Float64x, _Float128;
#endif
typedef long double __float80;
#define __malloc__(...) __malloc__
#define __builtin_va_arg_pack() 0
#define __builtin_va_arg_pack_len() 0
"""
_GCC_ATOMICS = "".join(
    # gcc's <stdatomic.h> passes these an _Atomic object, which clang refuses. Only bodies use them.
    f"#define __atomic_{name}(object, ...) (*(object))\n"
    for name in (
        *("load", "store", "exchange", "compare_exchange", "test_and_set", "clear"),
        *(f"fetch_{operation}" for operation in ("add", "sub", "and", "or", "xor")),
    )
)


@dataclass(frozen=True)
class Toolchain:
    """The arguments and macros that make libclang act as one compiler with one set of flags."""

    arguments: tuple[str, ...]
    predefined: str
    installed: bool = True
    # Where the compiler looks for <headers> without being told to.
    folders: tuple[Path, ...] = ()


def toolchain_of(unit: Unit) -> Toolchain:
    flags = unit.flags
    relevant = tuple(flag for flag in flags.others if not flag.startswith(("-W", "--coverage", "-ftest-")))
    # Only a flag that holds a path can depend on the folder; without one, every folder shares an answer.
    has_path = any("/" in flag or "specs" in flag or not flag.startswith("-") for flag in relevant)
    return _ask(flags.compiler, relevant, unit.language, unit.directory if has_path else None)


def system_name(header: Path, unit: Unit) -> str:
    """What stands between < and > for a header in the compiler's own folders, or else nothing."""
    holders = [folder for folder in toolchain_of(unit).folders if header.is_relative_to(folder)]
    return header.relative_to(max(holders)).as_posix() if holders else ""


def run_compiler(unit: Unit, arguments: list[str]) -> process.Finished:
    """Runs the unit's own command, with these further flags and input, for an answer and not an object."""
    command = [word for word in unit.flags.command if "coverage" not in word.split("-")]
    command += ["-w", "-fdiagnostics-color=never", "-x", unit.language, *arguments]
    return process.run(command, cwd=unit.directory, env={**os.environ, "LC_ALL": "C"})


def syntax_errors(unit: Unit, arguments: list[str]) -> str:
    finished = run_compiler(unit, ["-fsyntax-only", *arguments])
    return (finished.output or finished.log) if finished.returncode else ""


@cache
def _ask(compiler: str, flags: tuple[str, ...], dialect: str, directory: Path | None) -> Toolchain:
    language = [
        flag if "++" in flag else flag.replace("23", "2x") for flag in flags if _LANGUAGE_FLAG.match(flag)
    ]
    if not shutil.which(compiler):
        return _absent_cross_compiler(compiler, [*language, *filter(_PROCESSOR_FLAG.match, flags)])
    answer = process.run(
        [compiler, *flags, "-w", "-E", "-dM", "-v", "-x", dialect, "-"],
        cwd=directory,
        env={**os.environ, "LC_ALL": "C"},
    )
    folders = re.search(r"<\.\.\.> search starts here:\n(.*?)End of search list", answer.stderr, re.S)
    target = re.search(r"^Target: (\S+)", answer.stderr, re.M)
    if answer.returncode or not folders or not target:
        reasons = [line for line in answer.output.splitlines() if "error: " in line] or [answer.output]
        raise UnderstudyError(
            "\n".join([f"{compiler} rejects this file's flags:", *reasons]),
            "The compiler must take gcc's options, as gcc and clang do.",
        )
    macros = dict(re.findall(r"^#define (\w+) (.*)", answer.stdout, re.M))
    triple = target[1]
    if not _KNOWN_TARGET.match(triple):
        triple = _TARGET_BY_POINTER_SIZE.get(macros.get("__SIZEOF_POINTER__", ""), "riscv32")
    arguments = [f"--target={triple}", "-undef", "-nostdinc", *language]
    if macros.get("__ARM_SIZEOF_MINIMAL_ENUM") == "1":
        arguments.append("-fshort-enums")
    if macros.get("__STDC_VERSION__", "") > "201710L" and not any("-std=" in flag for flag in language):
        arguments.append("-std=gnu2x")
    if dialect == "c++":
        year = macros["__cplusplus"][2:4]
        arguments += [f"-std=gnu++{'98' if year == '97' else year}"] * (
            not any("-std=" in flag for flag in language)
        )
        arguments += ["-fsized-deallocation"] * ("__cpp_sized_deallocation" in macros)
    searched = [line.strip().removesuffix(" (framework directory)") for line in folders[1].splitlines()]
    arguments += [word for folder in searched for word in ("-isystem", folder)]
    gcc_dialect = _GCC_DIALECT + _GCC_ATOMICS * (dialect == "c")
    predefined = answer.stdout + ("" if "__clang__" in macros else gcc_dialect)
    return Toolchain(tuple(arguments), predefined, folders=tuple(Path(each).resolve() for each in searched))


def _absent_cross_compiler(compiler: str, flags: list[str]) -> Toolchain:
    """A database may come from another machine. Its compiler's name still tells the target."""
    triple = Path(compiler).name.rpartition("-gcc")[0]
    if not _KNOWN_TARGET.match(triple):
        raise UnderstudyError(
            f"cannot find the compiler {compiler}", "Install it, or generate the database on this machine."
        )
    builtin = process.run(["cc", "-print-file-name=include"]).stdout.strip()
    arguments = f"--target={triple}", "-ffreestanding", "-nostdinc", "-isystem", builtin, *flags
    return Toolchain(arguments, "", installed=False, folders=(Path(builtin).resolve(),))
