"""The actors of the collective controller. Private: see `controller.__all__`."""
