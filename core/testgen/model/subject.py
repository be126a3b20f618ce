"""A source under test: its functions, and what each of them takes as input."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from core.stubs.layout import StubFiles
from core.stubs.sync.edits import edited_names
from core.stubs.variables import LONGEST_SEQUENCE, result_variable, sequence_variables
from core.testgen.model import outside
from core.testgen.model.declarations import Declaration, TypeTable
from core.testgen.model.linkage import Linkage, link_name
from core.testgen.model.reading import SourceCursors, read_source
from core.testgen.model.shapes import Array, Opaque, Pointer, Scalar, Shape, Signature, slots_of


@dataclass(frozen=True)
class Root:
    """A variable that a test sets. The rest of a case is memory that roots point to."""

    role: Literal["parameter", "global", "stub", "callback", "sequence"]
    name: str
    shape: Shape
    symbol: str = ""


@dataclass(frozen=True)
class FunctionUnderTest:
    """A function to test. Its parameters are the first roots."""

    function: Declaration
    signature: Signature
    roots: tuple[Root, ...]
    # It may free an input, so those live on the heap.
    frees: bool
    # Names that a test's own variables must not hide.
    taken: frozenset[str]
    # Further roots, which let stubs return different values on successive calls.
    sequences: tuple[Root, ...] = ()

    def with_sequences(self) -> FunctionUnderTest:
        """Adds the sequences as the last roots, so that every earlier case still means the same."""
        return replace(self, roots=self.roots + self.sequences, sequences=())


@dataclass
class SourceUnderTest:
    """A linked source: its functions, and the variables and stubs that its tests can set."""

    linkage: Linkage
    types: TypeTable = field(default_factory=TypeTable)
    functions: list[Declaration] = field(default_factory=list)
    # By symbol.
    variables: dict[str, Declaration] = field(default_factory=dict)
    # The value that each stub returns, by the stub's symbol.
    stub_values: dict[str, Declaration] = field(default_factory=dict)
    # The symbols that get a stand-in, each with its declaration if one is visible.
    outside: dict[str, Declaration | None] = field(default_factory=dict)
    # Stubs with a body of their own, which a sequence would bypass.
    edited: set[str] = field(default_factory=set)

    @property
    def names(self) -> frozenset[str]:
        declared = [*self.functions, *self.variables.values(), *self.stub_values.values()]
        enumerators = [name for enum in self.types.enums.values() for name, _ in enum.enumerators]
        return frozenset([declaration.name for declaration in declared] + enumerators)

    def obstacle(self, function: Declaration) -> str:
        """Why the function cannot be called from a test, if it cannot."""
        signature = function.shape
        assert isinstance(signature, Signature)
        if signature.variadic:
            return "it takes a variable number of arguments"
        for shape in (signature.result, *signature.parameters):
            shape = shape.target if isinstance(shape, Pointer) else shape
            if isinstance(shape, Opaque):
                return (
                    f"tests cannot build the type {shape.spelling.replace('struct __va_list_tag', 'va_list')}"
                )
        if not function.is_static and function.symbol not in self.linkage.defined:
            return "it is inline, and the file emits no symbol for it"
        return ""

    def under_test(self, function: Declaration) -> FunctionUnderTest:
        signature, reached = function.shape, self.linkage.reached_from(function.symbol)
        assert isinstance(signature, Signature)
        parameters = zip(function.parameter_names, signature.parameters, strict=True)
        roots = [Root("parameter", name or "argument", shape) for name, shape in parameters]
        sequences: list[Root] = []
        for symbol in reached:
            variable, value = self.variables.get(symbol), self.stub_values.get(symbol)
            if variable and not variable.is_constant and variable.shape.size:
                linked = link_name(symbol, is_static=variable.is_static)
                roots.append(Root("global", variable.name, variable.shape, linked))
            elif value and (value.symbol in reached or symbol in self.outside):
                roots.append(Root("stub", value.name, value.shape, value.symbol))
                sequences += sequence_roots(value) if symbol not in self.edited else ()
        if any(map(outside.READS_STDIN.fullmatch, reached)):
            roots.append(Root("global", "stdin", Pointer(None, is_stream=True), "stdin"))
        for callback in _callbacks([root.shape for root in roots]):
            if callback.result:
                name = result_variable(callback.callback)
                roots.append(Root("callback", name, callback.result, name))
        frees = bool({"free", "realloc"}.intersection(reached))
        return FunctionUnderTest(function, signature, tuple(roots), frees, self.names, tuple(sequences))


def sequence_roots(value: Declaration) -> tuple[Root, Root]:
    """The values that a stub returns first, and how many of them count."""
    values, length = sequence_variables(value.name)
    return (
        Root("sequence", values, Array(value.shape, LONGEST_SEQUENCE), values),
        Root("sequence", length, Scalar("unsigned char", 1, "int"), length),
    )


def _callbacks(shapes: list[Shape]) -> list[Signature]:
    for shape in shapes:
        inner = [slot.shape.target for slot in slots_of(shape) if isinstance(slot.shape, Pointer)]
        for target in [*inner, shape.result if isinstance(shape, Signature) else None]:
            if target and target not in shapes:
                shapes.append(target)
    return list({shape.callback: shape for shape in shapes if isinstance(shape, Signature)}.values())


def describe(source: SourceCursors, linkage: Linkage) -> SourceUnderTest:
    subject = SourceUnderTest(linkage)
    declare = subject.types.declaration
    subject.functions = [declare(cursor) for cursor in source.functions]
    others = linkage.providers[1:]
    sources: Sequence[SourceCursors] = [source, *(read_source(p.job.unit) for p in others if not p.is_stub)]
    visible = {symbol: cursor for each in reversed(sources) for symbol, cursor in each.visible.items()}
    used = set().union(*linkage.references.values())
    subject.variables = {
        cursor.spelling: declare(cursor) for cursor in source.statics if cursor.spelling in used
    }
    subject.outside = dict.fromkeys(sorted(linkage.outside))
    stubbed = {symbol for provider in others if provider.is_stub for symbol in provider.symbols}
    subject.edited = {name for p in others if p.is_stub for name in edited_names(StubFiles(p.job.file))}
    for symbol in sorted(visible.keys() & ((used & linkage.defined) | linkage.outside)):
        is_variable = visible[symbol].kind.name == "VAR_DECL"
        if not (is_variable or symbol in stubbed or symbol in linkage.outside):
            continue
        declaration = declare(visible[symbol])
        if symbol in linkage.outside:
            subject.outside[symbol] = declaration
        if not isinstance(declaration.shape, Signature):
            subject.variables.setdefault(symbol, declaration)
        elif declaration.shape.result:
            name = result_variable(visible[symbol].spelling)
            name += "_" * (f"{name}_" in linkage.defined)
            if name in linkage.defined or symbol in linkage.outside:
                value = replace(declaration, name=name, symbol=name, shape=declaration.shape.result)
                subject.stub_values[symbol] = value
    return subject
