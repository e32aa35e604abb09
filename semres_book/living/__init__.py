"""People, animals and their brains."""
