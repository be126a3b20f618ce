"""C and C++ stubs: read/ finds a source's symbols, render/ makes text, sync/ writes it, link/ compiles it."""
