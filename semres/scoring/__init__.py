"""Exact and sampled scores of a similarity against a true distance."""
