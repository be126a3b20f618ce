"""Reads what the CMake package wrote in a build folder, and writes what its targets expect there."""
