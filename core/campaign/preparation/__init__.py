"""What an executor does once, before any mutant: the builds, and the runs with no mutant on."""
