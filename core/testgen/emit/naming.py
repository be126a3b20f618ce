"""How a test spells each block of a case, and each slot in it."""

from core.testgen.model.cases import Block, Case, blocks_of
from core.testgen.model.literals import identifier
from core.testgen.model.shapes import Array, Pointer, Signature, Slot
from core.testgen.model.subject import FunctionUnderTest


class VariableNames:
    """The variable that a test declares for each block of one case."""

    def __init__(self, tested: FunctionUnderTest, case: Case) -> None:
        self.tested, self.blocks = tested, blocks_of(tested, case)
        self.of: dict[tuple[int, ...], str] = {}
        taken = {*tested.taken, "stdin", "stdout", "stderr", *(r.name for r in tested.roots if r.symbol)}
        for block in self.blocks:
            name = block.label
            if not (block.root and block.root.symbol) and not self.is_passed_directly(block):
                name = identifier(f"{name}_text" if block.pointer and block.pointer.is_stream else name)
                name += "_target" * (name in taken and not block.root)
                while name in taken or f"{name}_initial" in taken:
                    name += "_"
                taken |= {name, f"{name}_initial"}
            self.of[block.key] = name

    @staticmethod
    def is_passed_directly(block: Block) -> bool:
        """A pointer parameter needs no variable of its own."""
        return bool(block.root and block.root.role == "parameter" and isinstance(block.shape, Pointer))

    def is_single(self, block: Block) -> bool:
        """Whether one element is written as a plain variable, not as an array."""
        is_lone = isinstance(block.shape, Array) and block.shape.count == 1 and block.shape.size > 1
        return is_lone and not block.root and not self.tested.frees

    def slot(self, block: Block, slot: Slot) -> str:
        return self.of[block.key] + slot.path.removeprefix("[0]" if self.is_single(block) else "")

    def address(self, block: Block) -> str:
        is_variable = self.is_single(block) or (block.root and not isinstance(block.shape, Array))
        return "&" * bool(is_variable) + self.of[block.key]

    def pointer(self, value: int | Block | Signature) -> str:
        if isinstance(value, Signature):
            return value.callback
        if isinstance(value, int):
            return "nullptr"
        if value.pointer and value.pointer.is_stream:
            return f"utbot_stream({self.address(value)}, {value.shape.size - 1})"
        return self.address(value)
