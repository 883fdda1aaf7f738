"""Repositories and their census."""
