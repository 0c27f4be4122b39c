"""One run of a building, whatever its model."""
