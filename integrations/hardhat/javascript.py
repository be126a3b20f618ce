"""What a JavaScript test's run cannot show, read from its text. A match only ever makes us more careful."""

import os
import re

_CODE = r"[\w$]*[bB]ytecode\w*"
# `name = artifact.bytecode;` or `{ bytecode: name }`.
_ASSIGNED_CODE = re.compile(rf"([\w$]+) = [^;\n]*\.{_CODE}(?:\.\w+\(\d\))?(?:;|\r?\n)|{_CODE}: ([\w$]+)")


def measures_artifact(text: str) -> bool:
    """Whether it takes the length of an artifact's bytecode. Misreporting that would break deployments."""
    names = {_CODE, *(re.escape(name) for pair in _ASSIGNED_CODE.findall(text) for name in pair if name)}
    code = rf"(?<![\w$])(?:{'|'.join(sorted(names))})(?![\w$])"
    return bool(re.search(rf"{code}[^;,\n]*\.(?:byteL|l)ength|(?:[lL]ength|size)\([^;,\n]*{code}", text))


def variables_named(text: str) -> frozenset[str]:
    """The environment variables whose names it holds. It may read one only when a mutant is on."""
    return frozenset(os.environ.keys() & re.findall(r"\w+", text))
