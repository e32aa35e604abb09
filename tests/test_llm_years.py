"""The check of how well the exponential kernel fits."""

import numpy as np
import pytest

from choosers import Chooser, Likelihoods, kernel
from semres_book.language import analysis, fits
from semres_book.language.llm_years.adequacy import misfit
from semres_book.language.llm_years.experiment import TASK
from semres_book.language.llm_years.parameters import Design

DESIGN = Design(gaps=[20, 50, 100, 200], centres=8, step=25, repeats=1, seed=0)


def test_sampling_noise_is_not_taken_for_misfit():
    subjects = [Chooser(kernel("exponential", 60, 0.1), seed) for seed in range(10)]
    shares = [misfit(TASK.put_to(subject, DESIGN)).share for subject in subjects]
    assert sum(share.low <= 0 <= share.high for share in shares) >= 9
    # The plain residual variance of such curves is about 40% of theirs.
    assert np.mean([share.value for share in shares]) == pytest.approx(0, abs=0.08)


def test_a_wrong_kernels_misfit_is_found_through_noise_at_its_noiseless_size():
    step = kernel("step", 75, 0.05)
    exact = TASK.put_to(Likelihoods(step, jitter=0), DESIGN)
    accuracy = analysis.per_trial(exact).accuracy
    residual = accuracy - analysis.per_trial(fits.decay(exact).choices(exact)).accuracy
    expected = (residual**2).mean() / accuracy.var(ddof=0)
    assert misfit(exact).share.value == pytest.approx(expected)
    assert misfit(exact).error == pytest.approx(np.sqrt((residual**2).mean()))
    sampled = misfit(TASK.put_to(Chooser(step), DESIGN)).share
    assert 0.1 < sampled.low < expected < sampled.high


def test_a_preference_for_the_earlier_birth_is_misfit_until_the_sides_are_pooled():
    table = TASK.put_to(Likelihoods(kernel("exponential", 60, 0.1), jitter=0.1), DESIGN)
    is_earlier = (table.position == 0) == (table.earlier_first == 1)
    biased = table.assign(probability=table.probability * np.where(is_earlier, 1, 0.5))
    assert misfit(biased).share.low > 0.3
    assert misfit(biased, pool_sides=True).share.high < 0.05


def test_one_centre_cannot_tell_misfit_from_noise():
    table = TASK.put_to(Chooser(kernel("step", 75, 0.05)), Design([50], 1, 25, 1, seed=0))
    assert np.isnan(misfit(table).share.value)
