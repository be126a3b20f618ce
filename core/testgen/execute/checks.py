"""Turns what a run left in memory into assertions that hold no address."""

from collections.abc import Iterator

from core.testgen.emit.naming import VariableNames
from core.testgen.execute.replay import Execution, MemoryView
from core.testgen.model.literals import literal, string
from core.testgen.model.results import Check
from core.testgen.model.shapes import CHAR, Array, Scalar, Slot, slots_of


def checks_of(run: Execution, names: VariableNames, functions: dict[int, str]) -> list[Check]:
    """`functions` are named by their offset in the program."""
    return list(_Reader(run, names, functions).checks()) if run.ending == "return" else []


class _Reader:
    def __init__(self, run: Execution, names: VariableNames, functions: dict[int, str]) -> None:
        self.run, self.names, self.functions = run, names, functions

    def checks(self) -> Iterator[Check]:
        if self.run.result:
            for slot in slots_of(self.run.result.shape):
                yield from self._slot(self.run.result, slot, f"actual{slot.path}")
        for block, view in self.run.views.items():
            name, is_text = (
                self.names.of[block.key],
                isinstance(view.shape, Array) and view.shape.element == CHAR,
            )
            if not view.after or name == "stdin":
                continue
            text, end, rest = view.after.partition(b"\0")
            if is_text and end and view.after != view.before and view.before.endswith(rest):
                yield Check("EXPECT_STREQ", string(text), name)
                continue
            for slot in slots_of(view.shape):
                is_changed = slot.read(view.before) != slot.read(view.after)
                if is_changed or isinstance(slot.shape, Scalar):
                    checks = self._slot(view, slot, self.names.slot(block, slot))
                    yield from (check._replace(is_changed=is_changed) for check in checks)

    def _slot(self, view: MemoryView, slot: Slot, actual: str) -> Iterator[Check]:
        raw = slot.read(view.after)
        if not isinstance(slot.shape, Scalar):
            yield from self._pointer(raw, view.targets.get(slot), actual)
        elif slot.shape.kind != "float":
            yield Check("EXPECT_EQ", literal(slot, raw), actual)
        elif literal(slot, raw) == "NAN":
            yield Check("EXPECT_TRUE", "", f"__builtin_isnan({actual})")
        else:
            macro = {32: "EXPECT_FLOAT_EQ", 64: "EXPECT_DOUBLE_EQ"}.get(slot.bits, "EXPECT_EQ")
            yield Check(macro, literal(slot, raw), actual)

    def _pointer(self, address: int, target: MemoryView | None, actual: str) -> Iterator[Check]:
        # As void *, or GoogleTest would print a char * that may not be a string.
        untyped = f"(void *){actual}"
        if not address:
            yield Check("EXPECT_EQ", "nullptr", untyped)
        elif place := self._place(address):
            yield Check("EXPECT_EQ", place, untyped)
        else:
            yield Check("ASSERT_NE", "nullptr", untyped)
            if target and target.after and target.shape == CHAR:
                if target.after.endswith(b"\0"):
                    yield Check("EXPECT_STREQ", string(target.after[:-1]), actual)
            elif target and target.after:
                for slot in slots_of(target.shape):
                    inner = f"->{slot.path[1:]}" if slot.path.startswith(".") else f"[0]{slot.path}"
                    yield from self._slot(target, slot, actual + inner)

    def _place(self, address: int) -> str:
        for block, view in self.run.views.items():
            if 0 <= (offset := address - view.address) < view.shape.size and view.after:
                start = self.names.address(block)
                return f"(void *)((char *){start} + {offset})" if offset else f"(void *){start}"
        function = self.functions.get(address - self.run.base)
        return f"(void *){function}" if function else ""
