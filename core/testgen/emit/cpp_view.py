"""The C++ view of a source, made anew by each build, as C headers are often not valid C++."""

from collections.abc import Iterator

from core.testgen.execute.linking import LONGEST_SEQUENCE, link_name
from core.testgen.model.declarations import Declaration
from core.testgen.model.shapes import Array, Record, Shape, Signature, alignment_of, declare
from core.testgen.model.subject import Root, Subject, sequence_roots
from core.testgen.runtime import RUNTIME

_PRELUDE = """\
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
template <int size, int alignment> struct alignas(alignment) utbot_opaque { char bytes[size]; };
#define UTBOT_STATE __attribute__((section("utbot_state")))
"""


def test_header(subject: Subject) -> str:
    refusal = 'extern "C" void utbot_refuse() { abort(); }\n'
    return (RUNTIME / "support.hpp").read_text() + refusal + _declarations(subject)


def driver(subject: Subject) -> str:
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


def _declarations(subject: Subject) -> str:
    records = list(subject.types.records.values())
    names = {*subject.names, *(record.tag for record in records)}
    names.update(member.name for record in records for member in record.fields if member.name)
    names.update(name for function in subject.functions for name in function.parameter_names if name)
    lines = [_PRELUDE, 'extern "C" void utbot_refuse();', *(f"#undef {name}" for name in sorted(names))]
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
        lines.append(f"{'UTBOT_STATE' if symbol in subject.outside else 'extern'} {_labelled(variable)};")
    for symbol, stub in subject.stub_values.items():
        storage = "UTBOT_STATE" if symbol in subject.outside else "extern"
        variables: tuple[Declaration | Root, ...] = (stub, *sequence_roots(stub))
        for each in variables:
            lines.append(f'extern "C" {{ {storage} {declare(each.shape, each.name)}; }}')
    lines += _outside_stubs(subject)
    for name, signature in subject.types.callbacks.items():
        value = f"UTBOT_STATE {declare(signature.result, f'{name}_symbolic')};" if signature.result else ""
        body = f"return {name}_symbolic;" if signature.result else ""
        lines.append(f'extern "C" {{ {value} {declare(signature, name)} {{ {body} }} }}')
    return "\n".join([*lines, "}\n"])


def _labelled(declaration: Declaration) -> str:
    label = link_name(declaration.symbol, is_static=declaration.is_static)
    return f'{declare(declaration.shape, declaration.name)} __asm__("{label}")'


def _outside_stubs(subject: Subject) -> Iterator[str]:
    for number, (symbol, declaration) in enumerate(subject.outside.items()):
        if symbol in subject.variables:
            continue
        value = subject.stub_values.get(symbol)
        head = (
            declare(value.shape, f"utbot_outside_{number}()") if value else f"long utbot_outside_{number}()"
        )
        refusal = "utbot_refuse(); " if declaration and not declaration.returns else ""
        yield f'{head} __asm__("{link_name(symbol)}");'
        replay = ""
        if value:
            taken, (values, length) = f"utbot_taken_{number}", sequence_roots(value)
            yield f"UTBOT_STATE unsigned char {taken};"
            is_due = f"{taken} < {LONGEST_SEQUENCE} && {taken} < {length.name}"
            replay = f"if ({is_due}) return {values.name}[{taken}++]; "
        yield f"{head} {{ {refusal}{replay}return {value.name if value else 0}; }}"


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
