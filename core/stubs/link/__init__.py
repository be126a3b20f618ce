"""Compiles synced stubs with a test's real code, as the link plan decides."""
