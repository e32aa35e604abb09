"""Theorem 3: the step kernel with many items."""
