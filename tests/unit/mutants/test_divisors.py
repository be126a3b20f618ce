"""Which constants could make solc reject a division by zero."""

import pytest

from core.mutation.schemata.divisors import possible_divisors
from core.solidity.source import Source


@pytest.mark.parametrize(
    ("use", "may_divide"),
    [
        ("x = y + K; z = a / b;", False),
        ("x = K; // a / K", False),
        ("x = y / K;", True),
        ("x %= (Lib.K * 2);", True),
        ("x = mulmod(a, b, K);", True),
        ("uint constant OTHER = K;", True),
        ('import {K as OTHER} from "./K.sol";', True),
    ],
)
def test_a_use_in_any_file(use, may_divide):
    sources = [Source("K.sol", "uint public constant K = 1;"), Source("User.sol", use)]
    assert ("K" in possible_divisors(sources)) is may_divide
