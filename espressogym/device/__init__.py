"""Devices, reached through adb."""
