"""The toy network of §4 and A.8.1: f(x) = ReLU(WᵀWx) on one-hot stimuli."""

from semres.experiments.toy.runs import train

__all__ = ["train"]
