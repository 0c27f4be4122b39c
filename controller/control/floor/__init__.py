"""The program of one floor: it turns presses into calls."""
