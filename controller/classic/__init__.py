"""The four tick models. Private: see `controller.__all__`."""
