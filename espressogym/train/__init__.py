"""Agents, and running them over many cases."""
