"""The public names of the measures."""
