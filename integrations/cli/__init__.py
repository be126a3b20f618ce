"""The `understudy` command, and what all its subcommands share."""
