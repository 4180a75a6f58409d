"""The `exact` schedule: a solver improves the `list` order, and says what it has proved."""
