"""Declares a C source's types, functions and variables for C++, as its own headers may not be valid there."""

from collections.abc import Iterator
from functools import partial

from core.stubs.render import stand_ins
from core.testgen.model.declarations import Declaration
from core.testgen.model.linkage import link_name
from core.testgen.model.shapes import Array, Record, Shape, Signature, alignment_of, declare
from core.testgen.model.subject import SourceUnderTest
from core.testgen.runtime import RUNTIME

_PRELUDE = """\
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
template <int size, int alignment> struct alignas(alignment) utbot_opaque { char bytes[size]; };
"""


def test_header(subject: SourceUnderTest) -> str:
    refusal = 'extern "C" void utbot_refuse() { abort(); }\n'
    return (RUNTIME / "support.hpp").read_text() + refusal + _declarations(subject)


def driver(subject: SourceUnderTest) -> str:
    """For each function, one that calls it with the values at the given addresses."""
    lines = [_declarations(subject), "namespace utbot {"]
    for function in subject.functions:
        signature = function.shape
        if isinstance(signature, Signature) and not subject.obstacle(function):
            shapes = [*signature.parameters, signature.result]
            *arguments, result = (_at(shape, index) for index, shape in enumerate(shapes))
            call = f"{function.name}({', '.join(arguments)})"
            body = f"{result} = {call}" if signature.result else call
            lines.append(f'extern "C" void {caller_of(function)}(void **utbot_at) {{ {body}; }}')
    return "\n".join([*lines, "}\n"])


def caller_of(function: Declaration) -> str:
    return f"utbot_call_{function.symbol}"


def _at(shape: Shape | None, index: int) -> str:
    return f"*(__typeof__({declare(shape)}) *)utbot_at[{index}]"


def _declarations(subject: SourceUnderTest) -> str:
    records = list(subject.types.records.values())
    names = {*subject.names, *(record.tag for record in records)}
    names.update(member.name for record in records for member in record.fields if member.name)
    names.update(name for function in subject.functions for name in function.parameter_names if name)
    lines = [
        f"{_PRELUDE}{stand_ins.STATE_MACRO}\n",
        'extern "C" void utbot_refuse();',
        *(f"#undef {name}" for name in sorted(names)),
    ]
    lines.append("namespace utbot {")
    for enum in subject.types.enums.values():
        members = ", ".join(f"{name} = {value}" for name, value in enum.enumerators)
        lines.append(f"{enum.name} : {'' if enum.signed else 'u'}int{enum.size * 8}_t {{ {members} }};")
    lines += [f"{declare(record)};" for record in records]
    done: set[Record] = set()
    lines += [line for record in records for line in _definitions(record, done)]
    for declaration in subject.functions:
        lines.append(f"{_labelled(declaration)};")
    for symbol, variable in subject.variables.items():
        lines.append(f"{stand_ins.storage(is_defined_here=symbol in subject.outside)} {_labelled(variable)};")
    return "\n".join([*lines, *_stubs(subject), "}\n"])


def _stubs(subject: SourceUnderTest) -> Iterator[str]:
    results = {
        symbol: stand_ins.StubResult(value.name, partial(declare, value.shape))
        for symbol, value in subject.stub_values.items()
    }
    for symbol, result in results.items():
        yield from stand_ins.result_variables(result, is_defined_here=symbol in subject.outside)
    for number, (symbol, declaration) in enumerate(subject.outside.items()):
        if symbol not in subject.variables:
            returns = declaration is None or declaration.returns
            yield from stand_ins.outside_function(
                number, link_name(symbol), results.get(symbol), returns=returns
            )
    for name, signature in subject.types.callbacks.items():
        declare_result = partial(declare, signature.result) if signature.result else None
        yield stand_ins.callback(name, declare(signature, name), declare_result)


def _labelled(declaration: Declaration) -> str:
    label = link_name(declaration.symbol, is_static=declaration.is_static)
    return f'{declare(declaration.shape, declaration.name)} __asm__("{label}")'


def _definitions(record: Record, done: set[Record]) -> Iterator[str]:
    """The record, after those that it holds, with proof that C++ lays it out as C does."""
    if record in done:
        return
    done.add(record)
    for member in record.fields:
        shape = member.shape
        while isinstance(shape, Array):
            shape = shape.element
        if isinstance(shape, Record):
            yield from _definitions(shape, done)
    is_packed = record.alignment < max((alignment_of(m.shape) for m in record.fields if m.name), default=1)
    yield f"#pragma pack(push, {record.alignment if is_packed else 0})"
    yield f"{_body(record, record.tag)};\n#pragma pack(pop)"
    facts = [f"sizeof({declare(record)}) == {record.size}"] * bool(record.size)
    facts += (
        f"offsetof({declare(record)}, {member.name}) == {member.bit // 8}"
        for member in record.fields
        if member.name and member.width is None
    )
    yield f'static_assert({" && ".join(facts) or "true"}, "C++ lays out {record.tag} differently");'


def _body(record: Record, tag: str) -> str:
    members, end = [], 0
    for member in record.fields:
        natural, offset = min(alignment_of(member.shape), record.alignment), member.bit // 8
        text = declare(member.shape, member.name)
        if member.width is not None:
            text += f" : {member.width}"
        elif isinstance(member.shape, Record) and not member.name:
            text = _body(member.shape, "")
        elif offset % natural:
            text += " __attribute__((packed))"
        elif offset >= end + natural:
            text += f" __attribute__((aligned({min(offset & -offset, record.alignment)})))"
        members.append(f"{text};")
        end = (member.bit + (member.shape.size * 8 if member.width is None else member.width) + 7) // 8
    return f"{record.keyword} __attribute__((aligned({record.alignment}))) {tag} {{ {' '.join(members)} }}"
