"""What a config may say, and loading one. Private: see `controller.__all__`."""
