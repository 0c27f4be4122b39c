"""Devices and people. The plant decides nothing: its programs are in `control`."""
