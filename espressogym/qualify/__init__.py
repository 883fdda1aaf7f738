"""The gates that a case must pass."""
