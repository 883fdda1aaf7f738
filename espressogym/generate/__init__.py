"""Episode source, and its mapping to the original lines."""
