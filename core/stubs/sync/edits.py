"""Tells which functions of a C stub a person has edited."""

from core.c import files
from core.stubs.layout import StubFiles
from core.stubs.read.outline import outline
from core.stubs.render.header_records import read_entries


def edited_names(stub: StubFiles) -> set[str]:
    entries = read_entries(files.read(stub.header), stub.header)
    pristine = {text for entry in entries for text in entry.pristine}
    chunks = outline(stub.code.read_bytes()).chunks
    return {c.name for c in chunks if c.is_function and not c.is_among(pristine)}
