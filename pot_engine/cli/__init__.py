"""The `pot` command: one thin module for each subcommand."""
