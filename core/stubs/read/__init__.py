"""Finds what a source defines, or a header declares, and describes it as plain values."""
