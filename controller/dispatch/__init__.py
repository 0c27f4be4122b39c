"""Dispatch algorithms and what they see. Private: see `controller.__all__`."""
