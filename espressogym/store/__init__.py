"""Content-addressed files and bundles."""
