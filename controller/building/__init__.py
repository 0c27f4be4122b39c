"""The building that a config describes, in numbers. `site.py` is the place to start."""
