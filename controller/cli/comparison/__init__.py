"""What `compare` says, in the terminal and on its page."""
