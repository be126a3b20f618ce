"""The `mutate` command that every test tool shares."""
