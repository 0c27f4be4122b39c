"""What `compare`, `assess` and `size` share."""
