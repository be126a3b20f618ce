"""What a campaign keeps between runs."""
