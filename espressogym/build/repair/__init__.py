"""General repairs of a failing build. They touch build files only."""
