"""Writes mutant files, as Gambit does."""
