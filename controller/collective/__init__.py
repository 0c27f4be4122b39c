"""The collective model: cars and floors that run our programs, under a dispatcher."""
