"""Picks the keys and addresses out of a Hardhat config."""

from collections.abc import Iterable, Sequence

from core.support.redaction import SECRET_NAME

_SECRET_VALUES = ("accounts", "url", "coinmarketcap")
_SECRET_SECTIONS = ("vars", "httpHeaders")


def secrets_among(strings: Iterable[tuple[Sequence[str], str]]) -> list[str]:
    """Each string of the config comes with the keys that lead to it."""
    return sorted({value for keys, value in strings if _is_secret(keys)})


def _is_secret(keys: Sequence[str]) -> bool:
    if keys[0] in ("solidity", "paths"):  # whose keys and values name files, such as Token.sol
        return False
    return keys[-1] in _SECRET_VALUES or any(k in _SECRET_SECTIONS or SECRET_NAME.search(k) for k in keys)
