"""The header's text that lets one stub record its calls and follow a script. It builds on runtime/utbot.h."""

from core.stubs.read.symbols import Parameter, declare


def state_type(name: str, parameters: list[Parameter], members: list[str]) -> list[str]:
    kept = "".join(f" {declare(each.kept, each.field)};" for each in parameters if each.kept)
    outputs = ", ".join(each.field for each in parameters if each.is_output)
    return [
        f"struct utbot_calls_{name} {{",
        "    UTBOT_COUNTERS",
        f"    struct {{ struct utbot_mark utbot_mark;{kept} }} history[UTBOT_CAPACITY];",
        *([f"    struct {{ struct utbot_output {outputs}; }} out;"] if outputs else []),
        *(f"    {member};" for member in members),
        "};",
    ]


def handler_member(result: str, parameters: list[Parameter], *, variadic: bool) -> str:
    types = [each.passed for each in parameters] + ["__builtin_va_list"] * variadic
    return declare(result, f"(*handler)({', '.join(types) or 'void'})")


def handler_call(result: str, parameters: list[Parameter], *, variadic: bool, returns: bool) -> str:
    """`result` is the type that the handler gives, if any."""
    arguments = [each.argument for each in parameters] + ["utbot_rest"] * variadic
    call = f"utbot_stub->handler({', '.join(arguments)});"
    leave = "return;" * returns
    if variadic:
        call = f"{declare(result, 'utbot_result')} = {call}" if result else call
        start = f"(__builtin_va_start(utbot_rest, {parameters[-1].name}), 0)"
        call = f"__builtin_va_list utbot_rest; (void){start}; {{ {call} __builtin_va_end(utbot_rest); "
        call += f"{'return utbot_result;' if result else leave} }}"
    else:
        call = f"return {call}" if result else f"{call} {leave}"
    return f"if (utbot_stub->handler) {{ {call} }}"


def entry_macro(name: str, state: str, parameters: list[Parameter], handler: str, sequence: str) -> str:
    """What UTBOT_STUB(name) does: record, then the handler alone, or else outputs and the sequence."""
    keep = " ".join(
        f"UTBOT_KEEP_ADDRESS({each.field}, {each.address})"
        if each.address
        else f"UTBOT_KEEP({each.field}, {each.name})"
        for each in parameters
        if each.kept
    )
    outputs = [
        f"UTBOT_OUT({each.field}, {each.address or each.name})" for each in parameters if each.is_output
    ]
    unused = " ".join(f"(void){each.name};" for each in parameters)
    steps = [f"UTBOT_RECORD({state}, {keep or ';'})", handler or unused, *outputs, sequence]
    return f"#define UTBOT_ENTER_{name} {' '.join(filter(None, steps))}"


def registration(name: str, restored: str, reset: str) -> list[str]:
    """`restored` is a variable that gets its initial bytes back."""
    if not restored:
        return [f"UTBOT_REGISTER({name}, ;, {reset})"]
    pair = f"({name}, {restored})"
    return [f"UTBOT_INITIAL{pair}", f"UTBOT_REGISTER({name}, UTBOT_SAVE{pair}, UTBOT_RESTORE{pair} {reset})"]
