"""Seeded, and judged by the real compiler."""

from random import Random

import pytest

from core.c.commands import Unit
from core.support.errors import UnderstudyError
from core.testgen.emit import cpp_view
from core.testgen.model.linkage import Linkage
from core.testgen.model.literals import float_bits, literal, string
from core.testgen.model.reading import read_source
from core.testgen.model.shapes import CHAR, Scalar, slots_of
from core.testgen.model.subject import describe

SCALARS = [
    CHAR,
    *(Scalar(f"{u}int{n}_t", n // 8, "int", not u) for u in ("", "u") for n in (8, 16, 32, 64)),
    *(Scalar(name, size, "float") for name, size in (("float", 4), ("double", 8), ("long double", 16))),
]


def assert_runs(project, statements, prelude=""):
    includes = "".join(f"#include <{name}.h>\n" for name in ("assert", "math", "stdint", "string"))
    project.write({"main.cpp": f"{includes}{prelude}\nint main() {{\n{statements}}}".encode()})
    project.run("g++", "-w", "-std=c++17", "main.cpp", "-o", "main")
    project.run("./main")


def test_a_literal_compiles_to_the_bits_that_it_came_from(project):
    random, lines = Random(1), []
    for shape in SCALARS:
        (slot,) = slots_of(shape)
        values = [0, 1, 1 << slot.bits - 1, *(random.getrandbits(slot.bits) for _ in range(60))]
        if slot.bits == 80:
            values = [value | 1 << 63 for value in values[3:]]
        if shape.kind == "float":
            values += [float_bits(value, slot.bits) for value in (0.1, -2.5, 1e-30, float("inf"))]
        for raw in values:
            if (text := literal(slot, raw)) != "NAN":
                data = raw.to_bytes(slot.bits // 8, "little")
                lines.append(
                    f"{{ {shape.name} v[] = {{{text}}}; assert(!memcmp(v, {string(data)}, {len(data)})); }}\n"
                )
    assert_runs(project, "".join(lines))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"struct s{n} {{ struct s{n + 1} *next; }};" for n in range(1001)), "more than 2000"),
        (f"struct s0 {{ int {'*' * 257}p; }};", "more than 256"),
    ],
    ids=["chain", "stars"],
)
def test_a_type_past_the_limit_is_refused(project, text, message):
    project.write({"a.c": f"{text}\nvoid f(struct s0 *s) {{}}"})
    with pytest.raises(UnderstudyError, match=message):
        describe(read_source(Unit(project.root / "a.c", project.root, ("gcc",))), Linkage([]))


def test_cpp_sees_each_field_of_a_random_struct_where_c_put_it(project):
    random, structs = Random(2), []
    for number in range(40):
        kinds = ["char {}", "short {}[3]", "long {}", "unsigned {} : 5", "int {} : 19", "union {{ int {}; }}"]
        kinds += ["int {} __attribute__((aligned(16)))", "int {} __attribute__((packed))"][: number % 3]
        kinds += [f"struct s{number - 1} {{}}"] * (number % 4 > 0)
        fields = "".join(f"{random.choice(kinds).format(f'f{n}')};" for n in range(random.randint(1, 5)))
        packed = "__attribute__((packed))" * (number % 6 == 0)
        structs.append(
            f"struct {packed} s{number} {{ {fields} }};\nvoid f{number}(struct s{number} s) {{}}\n"
        )
    project.write({"a.c": "".join(structs)})
    subject = describe(read_source(Unit(project.root / "a.c", project.root, ("gcc",))), Linkage([]))
    lines = [
        f"{{ {record.keyword} utbot::{record.tag} s; memset(&s, 0, sizeof s); s{slot.path} = 1;"
        f" assert(((char *)&s)[{slot.bit // 8}] >> {slot.bit % 8} & 1); }}\n"
        for record in subject.types.records.values()
        for slot in slots_of(record)
    ]
    assert len(lines) > 100
    assert_runs(project, "".join(lines), cpp_view.driver(subject))
