"""Android UI tests as reinforcement-learning environments."""
