"""The swell-tools command: one module for each subcommand."""
