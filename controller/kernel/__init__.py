"""Actors, the virtual clock and its two runners. Private: see `controller.__all__`."""
