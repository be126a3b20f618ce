"""C stubs: parse -> symbols -> render -> merge with what people edited -> sync."""
