"""From one mutant to its verdict."""
