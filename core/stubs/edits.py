"""Tells which functions of a C stub a person has edited."""

from core.stubs import files
from core.stubs.header_records import read_entries
from core.stubs.layout import StubFiles
from core.stubs.outline import outline


def edited_names(stub: StubFiles) -> set[str]:
    entries = read_entries(files.read(stub.header), stub.header)
    pristine = {text for entry in entries for text in entry.pristine}
    chunks = outline(stub.code.read_bytes()).chunks
    return {c.name for c in chunks if c.is_function and not c.is_among(pristine)}
