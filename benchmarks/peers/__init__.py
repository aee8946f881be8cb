"""What a user would write today, as scripts to time."""
