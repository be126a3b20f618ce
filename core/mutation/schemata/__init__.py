"""Mutant schemata: one source that holds every mutant, each behind a switch."""
