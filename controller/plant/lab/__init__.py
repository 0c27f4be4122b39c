"""The teaching lab's plant: bare motors, buttons and lamps, for a user's own controller."""
