"""Measures how fast and how small devices are, through the public SDK."""
