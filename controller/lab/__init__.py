"""A controller of the user's own: served over TCP, judged by scenarios, or run against hardware."""
