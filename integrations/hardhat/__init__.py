"""Mutation testing with Hardhat 2 and 3."""
