"""Judging mutants: the Runner protocol, test selection, scheduling and verdicts."""
