"""Finds what this machine lacks, and says how to mend it."""
