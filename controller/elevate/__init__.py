"""Elevate's project files (.elvx), turned into configs."""
