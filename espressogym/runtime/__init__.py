"""Running episodes: protocol, checkpoint schedule and health."""
