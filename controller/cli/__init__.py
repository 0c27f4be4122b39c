"""The command line. Private: see `controller.__all__`."""
