"""The table of operators. Where two make the same program, the earlier one names it."""

from collections.abc import Iterable

from core.mutation.operators import (
    arithmetic,
    assembly,
    calls,
    control,
    expressions,
    hazards,
    names,
    statements,
    symbols,
    values,
)
from core.mutation.operators.base import Operator
from core.support.errors import unknown_name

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
PROTOCOL = (
    arithmetic.rounding,
    arithmetic.min_max,
    arithmetic.divide_first,
    arithmetic.raw_cast,
    names.enum_member,
    names.role,
    names.look_alike,
    names.swap_keys,
    calls.signed_field,
    calls.call_value,
    calls.unchecked_transfer,
)
ALL = (
    hazards.late_state_write,
    calls.disable_initializers,
    *GAMBIT,
    control.remove_modifier,
    control.delete_emit,
    control.delete_revert,
    control.ternary_condition,
    control.loop_condition,
    control.loop_jump,
    symbols.compound_assignment,
    symbols.bitwise,
    symbols.negation,
    values.event_argument,
    values.return_value,
    values.initialiser,
    values.constant,
    values.literal,
    values.tx_origin,
    hazards.unchecked,
    hazards.storage_to_memory,
    *PROTOCOL,
    assembly.opcode,
    assembly.comparison,
    assembly.operand_order,
    assembly.literal,
    assembly.delete_statement,
)


def named(spelt: Iterable[str], where: str = "") -> tuple[Operator, ...]:
    """Operators by name; `binary-op` and `BinaryOpMutation` both mean `binary-op-mutation`."""
    spellings = {s: op for op in ALL for s in (op.name, op.name.removesuffix("-mutation"), op.title)}
    chosen = []
    for name in spelt:
        if name not in spellings:
            raise unknown_name("operator", name, (op.name for op in ALL), where)
        chosen.append(spellings[name])
    return tuple(op for op in ALL if op in chosen)
