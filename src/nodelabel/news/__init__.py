"""News feeds to a table of mentions."""
