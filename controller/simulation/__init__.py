"""Config in, actors wired, result out. Private: see `controller.__all__`."""
