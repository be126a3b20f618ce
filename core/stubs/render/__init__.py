"""Turns symbols into the text of stubs and their headers. Nothing here writes a file."""
