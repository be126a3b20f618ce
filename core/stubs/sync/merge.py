"""Brings a stub file up to date by changing only the definitions that must change."""

import re
from collections import defaultdict

from core.c.checksums import stored_fingerprint
from core.c.files import decode, encode
from core.stubs.layout import StubFiles
from core.stubs.read.outline import Chunk, outline, same_signature, signatures
from core.stubs.render.entries import StubEntry
from core.stubs.render.managed_lines import OWNER_LINE, stub_name, with_first_line
from core.stubs.sync.configurations import SymbolTable
from core.stubs.sync.saved_edits import SavedEdits
from core.support.errors import UnderstudyError

_GUARD = re.compile(r"# ?ifdef UTBOT_HAS_(\S+)$")
_EMPTY_GUARD = re.compile(r"(?:\r?\n)?#ifdef (UTBOT_HAS_\S+)\s*#endif /\* \1 \*/(?:\r?\n)?")
_SPLIT_GUARD = re.compile(r"#endif /\* (UTBOT_HAS_\S+) \*/\s*#ifdef \1\r?\n")


def merge(
    text: str, files: StubFiles, before: list[StubEntry], table: SymbolTable, saved_edits: SavedEdits
) -> str:
    return _Merge(text, files, before, saved_edits).apply(table)


def _guarded(entry: StubEntry, text: str, newline: str) -> str:
    return newline.join([f"#ifdef {entry.guard}", text, f"#endif /* {entry.guard} */"])


class _Merge:
    def __init__(self, text: str, files: StubFiles, before: list[StubEntry], saved_edits: SavedEdits) -> None:
        self.data = encode(text)
        self.before = {entry.key: entry for entry in before}
        self.pristine = {text for entry in before for text in entry.pristine}
        self.saved_edits = saved_edits
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.replacements: dict[Chunk, str] = {}
        self.appended = ""
        self.symbols: set[str] = set()
        found = outline(self.data)
        fault = found.fault
        includes = [c for c in found.chunks if c.directive == "include" and files.header.name in c.text]
        if not fault and not includes:
            fault = f'1: it does not include "{files.header.name}"'
        if fault:
            raise UnderstudyError(
                f"{files.code}:{fault}",
                "The stub was left as it is. Repair it, or delete it to start afresh.",
            )
        if not any(c.directive == "define" and c.name == OWNER_LINE.split()[1] for c in found.chunks):
            self.replacements[includes[0]] = f"{OWNER_LINE}{self.newline}{includes[0].text}"
        self.is_cpp = files.is_cpp
        self.declared = [chunk for chunk in found.chunks if not chunk.directive]
        self.chunks: dict[str, list[Chunk]] = defaultdict(list)

    def _name_cpp_chunks(self, table: SymbolTable) -> None:
        """A C++ definition is known by its signature, or else by its managed line."""
        names = {entry.signature: entry.name for entry in [*self.before.values(), *table.entries]}
        for chunk in self.declared:
            known = next(filter(None, map(names.get, signatures(chunk))), "")
            holder = re.search(r"\b\w+_symbolic$", chunk.head)
            chunk.name = known or stub_name(chunk.text) or (holder[0] if holder else "")

    def apply(self, table: SymbolTable) -> str:
        if self.is_cpp:
            self._name_cpp_chunks(table)
        for chunk in self.declared:
            self.chunks[chunk.name].append(chunk)
        self.symbols = {entry.name for entry in [*table.entries, *self.before.values()]}
        for entry, definitions in table.current:
            self._update(entry, definitions)
        for entry in table.inactive:
            for name in entry.names:
                for chunk in self._find(entry, name):
                    self._replace(entry, chunk, chunk.text)
        kept = {entry.key for entry in table.entries}
        for key, entry in self.before.items():
            if key not in kept:
                for name in entry.names:
                    for chunk in self._find(entry, name):
                        if chunk not in self.replacements:
                            self._remove(chunk)
        return self._result()

    def _find(self, entry: StubEntry, name: str) -> list[Chunk]:
        """The entry's definitions of a name. A person's prototype of it is not one."""
        if name != entry.name and name in self.symbols:
            return []
        pristine = self.before[entry.key].pristine if entry.key in self.before else ()
        return [
            chunk
            for chunk in self.chunks.get(name, [])
            if (_guard_key(chunk) or entry.name) == entry.key
            and (chunk.is_among((*pristine, *entry.pristine)) or chunk.is_definition)
        ]

    def _update(self, entry: StubEntry, definitions: dict[str, str]) -> None:
        missing: list[str] = []
        for name in self.before.get(entry.key, entry).names:
            if name not in definitions:
                for chunk in self._find(entry, name):
                    self._remove(chunk)
        for name in definitions:
            chunks = self._find(entry, name)
            wanted = Chunk(0, 0, definitions[name].replace("\n", self.newline), ())
            wanted.name = name
            if not chunks:
                missing.append(self._restored(wanted))
            # Under a person's own #if there may be several definitions, but only one to a branch.
            chosen = {c.conditions: c for c in sorted(chunks, key=lambda c: same_signature(c, wanted))}
            for chunk in chunks:
                if chosen[chunk.conditions] is not chunk:
                    self._remove(chunk)
                    continue
                self._replace(entry, chunk, self.newline.join([*missing, self._next_text(chunk, wanted)]))
                missing = []
        if missing:
            text = self.newline.join(missing)
            text = _guarded(entry, text, self.newline) if entry.guarded else text
            self.appended += f"{self.newline}{text}{self.newline}"

    def _next_text(self, chunk: Chunk, wanted: Chunk) -> str:
        if chunk.is_among({stored_fingerprint(wanted.text)}):
            return chunk.text
        edited = self._is_edited(chunk)
        if same_signature(chunk, wanted):
            return with_first_line(chunk.text, wanted, self.newline) if edited else wanted.text
        text = self._restored(wanted)
        if edited:
            self.saved_edits.put(chunk.name, chunk.text)
        return text

    def _restored(self, wanted: Chunk) -> str:
        return with_first_line(self.saved_edits.take(wanted) or wanted.text, wanted, self.newline)

    def _is_edited(self, chunk: Chunk) -> bool:
        return not chunk.is_among(self.pristine)

    def _replace(self, entry: StubEntry, chunk: Chunk, text: str) -> None:
        if entry.guarded and not _guard_key(chunk):
            # A directive needs a line of its own.
            starts_line = self.data[chunk.start - 1 : chunk.start] == b"\n"
            ends_line = self.data[chunk.end : chunk.end + 1] in b"\r\n"
            text = _guarded(entry, text, self.newline)
            text = f"{'' if starts_line else self.newline}{text}{'' if ends_line else self.newline}"
        self.replacements[chunk] = text

    def _remove(self, chunk: Chunk) -> None:
        if self._is_edited(chunk):
            self.saved_edits.put(chunk.name, chunk.text)
        self.replacements[chunk] = ""

    def _result(self) -> str:
        text, position = "", 0
        for chunk, replacement in sorted(self.replacements.items(), key=lambda item: item[0].start):
            text += decode(self.data[position : chunk.start])
            position = chunk.end
            # A removed definition takes its line with it, and the blank line that set it apart.
            if (
                not replacement
                and text.endswith("\n")
                and self.data.startswith(encode(self.newline), position)
            ):
                position += len(self.newline)
                if text.endswith(self.newline * 2) and self.data[position : position + 1] in b"\r\n":
                    text = text.removesuffix(self.newline)
            text += replacement
        text += decode(self.data[position:])
        if self.appended and not text.endswith("\n"):
            text += self.newline
        return _EMPTY_GUARD.sub("", _SPLIT_GUARD.sub("", text)) + self.appended


def _guard_key(chunk: Chunk) -> str:
    return next((match[1] for line in chunk.conditions if (match := _GUARD.match(line))), "")
