"""Observing and acting on a device."""
