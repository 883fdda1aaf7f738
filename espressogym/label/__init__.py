"""Labellers, markers and the guard."""
