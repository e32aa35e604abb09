"""`semres.measure` and its report."""
