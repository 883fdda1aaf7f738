"""Each gate takes the bench, and returns what it found or raises one of `failures`."""
