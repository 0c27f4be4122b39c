"""Cutting a building into zones, by the calculation. `zonings.py` is the way in."""
