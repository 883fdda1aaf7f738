"""A local page on which a person plays a case."""
