"""A file for each command. Only the one that is used is imported."""
