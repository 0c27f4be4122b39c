"""Many runs: compare, size and fuzz. Private: see `controller.__all__`."""
