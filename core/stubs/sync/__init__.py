"""Brings the stubs on disk up to date, and keeps what people edited."""
