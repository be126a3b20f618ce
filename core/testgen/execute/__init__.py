"""Builds the code under test, runs inputs on it, and decides what each run proves."""
