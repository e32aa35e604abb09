"""Theorem 2: the step kernel with noise."""
