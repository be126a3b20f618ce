"""Generates tests: explore paths, replay them natively, and write GoogleTest."""
