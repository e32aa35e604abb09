"""Closed forms for homogeneous spaces, their derivations in SymPy, and the attainable frontier."""

from semres.theory.closed_forms import Peak, Scores, best_resolution, linear, step

__all__ = ["Peak", "Scores", "best_resolution", "linear", "step"]
