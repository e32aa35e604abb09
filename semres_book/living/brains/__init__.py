"""The `brains` chapter: recorded neurons, scored on single held-out trials."""
