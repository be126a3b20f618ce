"""Mutants: what changes, and how many of them share one build."""
