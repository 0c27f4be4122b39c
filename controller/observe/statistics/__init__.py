"""What a run comes to: people's times, the queue, the cars' work, and the table of passengers."""
