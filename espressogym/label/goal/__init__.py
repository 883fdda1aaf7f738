"""Words a test as a request that a person could follow."""
