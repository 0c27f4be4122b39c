"""Events in, answers out. Private: see `controller.__all__`."""
