"""Where people come from. Private: see `controller.__all__`."""
