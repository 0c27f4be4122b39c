"""The building in numbers: its floors, banks and cars, their timing, and the ways through it."""
