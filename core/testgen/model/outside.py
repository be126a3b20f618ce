"""Which functions of the system the code under test may really call. Every other one is stubbed."""

import re

_MATH = (
    "a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma"
    "|ceil|floor|trunc|l{0,2}(round|rint)|nearbyint|fmod|remainder|remquo|copysign|nan|next(after|toward)"
    "|fdim|fmax|fmin|fma|fabs|frexp|ldexp|modf|scalbl?n|(__)?(isnan|isinf|finite|fpclassify|signbit)"
)
_MEMORY = (
    "(m|c|re)alloc|free|aligned_alloc|posix_memalign|mem(cpy|move|set|cmp|r?chr|mem|ccpy|pcpy)|bcmp|bcopy"
    "|(explicit_)?bzero|st[rp]n?cpy|strn?(cat|cmp|casecmp|len|dup)|strl(cpy|cat)|strr?chr|strchrnul|strc?spn"
    "|str(case)?str|strpbrk|strtok(_r)?|strsep|strcoll|strerror|wcs(len|n?cmp|n?cpy|r?chr)|wmem(cpy|set|cmp)"
    "|qsort|bsearch"
)
_CONVERSIONS = (
    "ato(i|l|ll|f)|strto(u?ll?|f|l?d|[iu]max)|l{0,2}(abs|div)|s?rand|hton[ls]|ntoh[ls]|ffsl{0,2}|localeconv"
    "|isw?(alnum|alpha|ascii|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|tow?(lower|upper)"
    "|__ctype_(b|tolower|toupper)_loc|__errno_location|inet_(pton|ntop)"
)
# Safe because no stream can be opened: a test has only streams in memory, and its own output.
_STREAMS = (
    "v?(f|s|sn|as)?printf|v?[fs]?scanf|f?(get|put)[cs]|(get|put)char|ungetc|fread|fwrite|feof|ferror|clearerr"
    "|fflush|fseek|ftell|rewind|std(in|out|err)"
)
_CONTROL = "utbot_refuse|abort|exit|__assert_fail|_?(set|long)jmp"
_COMPILER = (
    r"_GLOBAL_OFFSET_TABLE_|__stack_chk_fail|__dso_handle|__tls_get_addr|_?mcount|__fentry__|__cpu_\w+"
    r"|__(gcov|[a-z]{1,2}san|sanitizer|llvm|atomic|sync)_\w+|llvm_gc\w+|__(start|stop)_\w+"
    r"|__(u?(div|mod|divmod)|mul|pow|popcount|parity|clrsb|ffs|fix(uns)?|float(un)?)i?([sdtx][ifc]){1,2}[234]?"
)
_HARMLESS = re.compile(
    f"(__isoc(99|23)_)?(({_MATH})[fl]?|{_MEMORY}|{_CONVERSIONS}|{_STREAMS}|{_CONTROL})|{_COMPILER}"
)
READS_STDIN = re.compile(r"stdin|getchar|gets|(__isoc(99|23)_)?v?scanf")


def is_harmless(symbol: str) -> bool:
    """Whether it acts only on the memory of the process, and gives the same answer every time."""
    return bool(_HARMLESS.fullmatch(symbol))
