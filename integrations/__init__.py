"""The command line, and one package per outside tool."""
