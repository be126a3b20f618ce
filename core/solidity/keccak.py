"""Ethereum's hash, which differs from the standard library's SHA-3 in its padding."""

from Crypto.Hash import keccak


def keccak256(data: bytes) -> str:
    return keccak.new(data=data, digest_bits=256).hexdigest()


def selector_of(signature: bytes) -> str:
    return keccak256(signature)[:8]
