"""Closed forms for homogeneous spaces, and their derivations in SymPy."""

from semres.theory.closed_forms import Scores, linear, step

__all__ = ["Scores", "linear", "step"]
