"""The HTML reports. Private: see `controller.__all__`."""
