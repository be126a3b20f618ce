"""The `stubs` commands, and the build step behind the CMake package."""
