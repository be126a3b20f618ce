"""Proposes inputs, by guessing and by solving, and chooses those that become tests."""
