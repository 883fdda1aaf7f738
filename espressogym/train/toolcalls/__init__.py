"""Tasks that need no device: a request, some tools, and the calls that answer it."""
