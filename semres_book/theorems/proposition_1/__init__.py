"""Proposition 1: linear decay on a circle."""
