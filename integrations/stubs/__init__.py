"""The `stubs` commands, including the two that a CMake build runs."""
