"""The built-in dispatchers, and what they share."""
