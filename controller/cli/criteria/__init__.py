"""What `assess` and `size --criteria` share: an assessment in words, and as a report."""
