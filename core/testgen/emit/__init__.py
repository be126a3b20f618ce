"""Writes C++: test files, their bodies, and the declarations that they compile against."""
