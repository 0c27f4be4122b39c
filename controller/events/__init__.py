"""The event stream: its types, sentences and file. Private: see `controller.__all__`."""
