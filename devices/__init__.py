"""Hardware: state machines that refuse an illegal move. Private: see `controller.__all__`."""
