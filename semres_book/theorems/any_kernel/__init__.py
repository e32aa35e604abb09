"""One integral for every kernel and every number of items."""
