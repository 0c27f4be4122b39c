"""`compare`, `size` and `assess` as calls from Python."""
