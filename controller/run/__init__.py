"""One run, and its recording. Private: see `controller.__all__`."""
