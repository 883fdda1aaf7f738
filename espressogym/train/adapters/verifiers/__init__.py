"""For verifiers' v1 API, which loads it through the top-level package `espressogym_verifiers`."""
