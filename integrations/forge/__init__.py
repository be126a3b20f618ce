"""Mutation testing with Foundry."""
