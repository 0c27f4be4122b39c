"""The words that all parts share. Nothing here acts. Private: see `controller.__all__`."""
