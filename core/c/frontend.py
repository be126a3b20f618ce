"""Parses one unit with libclang, and refuses it unless every declaration was understood."""

import os
from dataclasses import dataclass

from clang.cindex import (
    Cursor,
    CursorKind,
    Diagnostic,
    Index,
    TranslationUnit,
    TranslationUnitLoadError,
)

from core.c import libclang
from core.c.commands import Unit
from core.c.toolchain import syntax_errors, toolchain_of
from core.support.errors import UnderstudyError

PREDEFINED = "/understudy/predefined.h"
# A header is included into an empty source, as its guard and its pragmas expect.
_EMPTY = "/understudy/empty.c"
_SHOWN_ERRORS = 10
_LARGEST_SOURCE_MEGABYTES = 128
_SIMPLIFY_HINT = "Split or simplify it, or leave it out with --exclude."


@dataclass(frozen=True)
class ParsedUnit:
    """libclang's tree of one unit, and the top-level declarations that may define a symbol."""

    tree: TranslationUnit
    candidates: list[Cursor]


def warm_up(unit: Unit) -> None:
    """Does once what each forked worker would otherwise repeat."""
    Index.create()
    toolchain_of(unit)


def crash(unit: Unit) -> UnderstudyError:
    """The error for a process that died while it read the unit."""
    return UnderstudyError(
        f"{unit.source}: the parser crashed; an expression or an else-if chain may be too long for its stack",
        _SIMPLIFY_HINT,
    )


def parse(unit: Unit) -> ParsedUnit:
    if not unit.source.is_file():
        raise UnderstudyError(
            f"{unit.source}: no such file",
            "If the build generates it, build first. If it was removed, generate the database again.",
        )
    if unit.source.stat().st_size > _LARGEST_SOURCE_MEGABYTES << 20:
        raise UnderstudyError(f"{unit.source} is larger than {_LARGEST_SOURCE_MEGABYTES} MB", _SIMPLIFY_HINT)
    toolchain = toolchain_of(unit)
    # The build's own macros go in the same file as the compiler's, so that they come after them.
    macros = [
        toolchain.predefined,
        *(f"#undef {name}" for flag, name in unit.flags.preprocessor if flag == "-U"),
    ]
    macros += (f"#define {name} {value}" for name, value in unit.flags.macros.items())
    arguments = ["-Xclang", "-include", "-Xclang", PREDEFINED]
    for flag, value in unit.flags.preprocessor:
        if flag in ("-include", "-imacros"):
            # -Xclang bypasses clang's driver, which would pick up gcc's precompiled headers.
            local = unit.directory / value
            arguments += ["-Xclang", "-include", "-Xclang", str(local) if local.exists() else value]
        elif flag not in ("-D", "-U"):
            arguments += [flag, str(unit.directory / value)]
    for word in unit.including(unit.headers) if unit.is_header else ():
        arguments += ["-Xclang", word]
    arguments += [
        *toolchain.arguments,
        "-x",
        unit.language,
        "-Wno-everything",
        "-ferror-limit=0",
        "-fno-spell-checking",
    ]
    main, unsaved = _EMPTY if unit.is_header else str(unit.source), [(PREDEFINED, "\n".join(macros))]
    lists_includes = unit.is_header and not unit.is_part
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD if lists_includes else 0
    try:
        tree = Index.create().parse(main, arguments, [*unsaved, (_EMPTY, "\n")], options)
    except TranslationUnitLoadError as error:
        raise UnderstudyError(
            f"{unit.source}: libclang cannot start with {' '.join(toolchain.arguments)}",
            "Sync from a build for the host instead.",
        ) from error
    parsed = ParsedUnit(tree, libclang.candidates(tree))
    _judge_errors(unit, parsed)
    return parsed


def inclusions(places: libclang.Places) -> list[tuple[str, str, int]]:
    """The includes of real files, without our own file of predefined macros."""
    return [each for each in places.inclusions() if each[0] != PREDEFINED]


def _judge_errors(unit: Unit, parsed: ParsedUnit) -> None:
    # Assembly for another processor is no error here, as the stub replaces it.
    errors = [
        error
        for error in parsed.tree.diagnostics
        if error.severity >= Diagnostic.Error and error.category_name != "Inline Assembly Issue"
    ]
    if not errors:
        return
    for error in errors:
        if "nesting level exceeded" in error.spelling or "nested too deeply" in error.spelling:
            raise UnderstudyError(
                error.format().replace(" fatal error:", "").replace(" error:", ""), _SIMPLIFY_HINT
            )
    installed = toolchain_of(unit).installed
    if installed:
        inputs = [*unit.including(unit.headers), os.devnull] if unit.is_header else [str(unit.source)]
        if complaints := syntax_errors(unit, inputs):
            hint = "If it needs other headers first, name them before it." * unit.is_header
            raise UnderstudyError(f"{unit.source} does not compile:\n{complaints}", hint)
    # The compiler accepts what clang does not. That is harmless where it cannot change a signature.
    serious = [error for error in errors if not (installed and _is_harmless(error, parsed))]
    if serious:
        lines = [error.format() for error in serious[:_SHOWN_ERRORS]]
        raise UnderstudyError(
            "\n".join([f"{unit.source}: libclang cannot read its declarations:", *lines]),
            "Hide the construct from the parser with a -D flag."
            if installed
            else f"Install {unit.flags.compiler}, whose headers and macros the file may need.",
        )


def _is_harmless(error: Diagnostic, parsed: ParsedUnit) -> bool:
    place = error.location
    if error.severity == Diagnostic.Fatal or place.file is None:
        return False
    if libclang.in_system_header(place):
        return True
    for cursor in parsed.candidates:
        start, end = cursor.extent.start, cursor.extent.end
        if start.offset <= place.offset <= end.offset and start.file and start.file.name == place.file.name:
            bodies = [c for c in cursor.get_children() if libclang.has_kind(c, CursorKind.COMPOUND_STMT)]
            return any(body.extent.start.offset <= place.offset for body in bodies)
    return False
