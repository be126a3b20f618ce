"""The lines that open every stub."""

import re
import time

from core.c.checksums import stored_fingerprint
from core.stubs.layout import StubFiles
from core.stubs.render.managed_lines import OWNER_LINE

# __SIZE_TYPE__ is the size_t of klee.h, without an include above the source's own.
_PREAMBLE = """\
// {stamp}
// Please, do not change the line above

#ifdef KLEE_MODE
{linkage} void klee_make_symbolic(void *addr, __SIZE_TYPE__ nbytes, const char *name);
#endif
{owner}
#include "{header}"
"""
_MARK = re.compile(rf"Please, do not change the line above|{OWNER_LINE}")
# The prototype that UTBot writes, which conflicts with klee.h.
_UTBOT_PROTOTYPE = re.compile(
    r"(?:__extension__\s+)?extern(\s+void\s+klee_make_symbolic\s*\([^,;]*,\s*)unsigned\s+long\s+long\b"
)


def new_stub(stub: StubFiles) -> str:
    return _PREAMBLE.format(
        stamp=time.time_ns(), linkage=_linkage(stub), owner=OWNER_LINE, header=stub.header.name
    )


def has_preamble(text: str) -> bool:
    return bool(_MARK.search(text))


def is_only_preamble(text: str, stub: StubFiles) -> bool:
    def unstamped(code: str) -> str:
        return stored_fingerprint(re.sub(r"\d+", "", updated(code, stub, c89=True).lstrip("\ufeff"), count=1))

    return unstamped(text) == unstamped(new_stub(stub))


def updated(text: str, stub: StubFiles, *, c89: bool) -> str:
    """The stub with the prototype of klee.h, and without // comments where C89 lacks them."""
    if c89:
        text = re.sub(r"\A(\ufeff?)// (\d+)(\r?\n)// (Please[^\r\n]*)", r"\1/* \2 */\3/* \4 */", text)
    return _UTBOT_PROTOTYPE.sub(rf"{_linkage(stub)}\1__SIZE_TYPE__", text, count=1)


def _linkage(stub: StubFiles) -> str:
    return 'extern "C"' if stub.is_cpp else "extern"
