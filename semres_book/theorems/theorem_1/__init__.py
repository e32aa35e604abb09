"""Theorem 1: the step kernel with two items."""
