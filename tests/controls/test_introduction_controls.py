import numpy as np
import pytest

from semres.scoring import kernels
from semres_book.theorems.introduction.evidence import UNLIMITED, evidence
from semres_book.theorems.introduction.parameters import Parameters


def world(share_left):
    """Beyond the resolution, one kernel keeps this share of its similarity."""
    shown = {
        UNLIMITED: lambda d: kernels.exponential(d, 0.06),
        "step kernel": lambda d: kernels.step(d, 0.2, 0.05),
        "cut off": lambda d: kernels.exponential(d, 0.06) * np.where(d <= 0.2, 1, share_left),
    }
    return evidence(shown, Parameters(decay_length=0.06, resolution=0.2, noise=0.05))


@pytest.mark.control("decision")
def test_a_kernel_that_only_looks_cut_off_still_chooses_well(judge):
    judge(world(0), world(1e-6))
