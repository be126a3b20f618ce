"""The table of operators. Where two make the same program, the earlier one names it."""

from collections.abc import Iterable

from core.errors import unknown_name
from core.mutation.operators import expressions, statements
from core.mutation.operators.base import Operator

GAMBIT = (
    statements.require,
    statements.if_statement,
    statements.delete_expression,
    expressions.swap_operands,
    expressions.binary_op,
    expressions.unary_op,
    expressions.assignment,
    expressions.function_call,
    expressions.swap_arguments,
    statements.swap_lines,
    expressions.elim_delegate,
)
ALL = GAMBIT


def named(names: Iterable[str], where: str = "") -> tuple[Operator, ...]:
    """Operators by name; `binary-op` and `BinaryOpMutation` both mean `binary-op-mutation`."""
    spellings = {s: op for op in ALL for s in (op.name, op.name.removesuffix("-mutation"), op.title)}
    chosen = []
    for name in names:
        if name not in spellings:
            raise unknown_name("operator", name, (op.name for op in ALL), where)
        chosen.append(spellings[name])
    return tuple(op for op in ALL if op in chosen)
