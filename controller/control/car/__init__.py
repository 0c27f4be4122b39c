"""The program of one car. Start with `program.py`."""
