from dataclasses import replace

import numpy as np
import pytest
from planted_cells import CIRCLE, LINE, SETTINGS, recorded, tuned

from semres_book.living.brains import evidence, measurements
from semres_book.living.brains.experiment import by_level, each
from semres_book.publishing import claims


def six(tuning, **options):
    return [recorded(CIRCLE, tuning, number, **options) for number in range(6)]


def verdict(world):
    ((key, found),) = world.items()
    return claims.load()[key].verdict(found)


@pytest.mark.control("brain-floor")
def test_bumps_on_a_baseline_have_a_floor_and_a_likelihood_that_only_looks_flat_has_none(judge):
    def world(tuning):
        zones = each(six(tuning), measurements.near_and_far, SETTINGS)
        return {"brain-floor": evidence.floor(zones)}

    angle = 2 * np.pi * (np.arange(16)[:, None] / 16 - np.arange(19) / 19)
    judge(world(tuned(CIRCLE, 0.6, 0.3)), world(0.3 * np.exp(np.cos(angle))))


@pytest.mark.control("brain-spikes")
def test_more_spikes_help_only_if_their_noise_is_not_shared(judge):
    def world(rate, misread):
        short, long = (six(time * tuned(CIRCLE, 3, rate), misread=misread) for time in (1, 2))
        levels = [(200, one) for one in short] + [(400, one) for one in long]
        windows = by_level("window_ms", levels, SETTINGS)
        cells = each(short, measurements.by_cells, SETTINGS)
        return {"brain-spikes": evidence.more_spikes(cells, windows)}

    judge(world(0.2, misread=0), world(50, misread=3))


@pytest.mark.control("brain-contrast")
def test_a_contrast_that_only_sharpens_tuning_does_not_raise_both_scores(judge):
    def world(high):
        levels = [
            (contrast, recorded(CIRCLE, tuning, number, animal=f"monkey {number % 2}"))
            for contrast, tuning in ((10, tuned(CIRCLE, 2, 0.3)), (100, high))
            for number in range(10)
        ]
        return {"brain-contrast": evidence.contrast(by_level("contrast", levels, SETTINGS))}

    sharper = world(tuned(CIRCLE, 0.7, 0.3))
    judge(world(tuned(CIRCLE, 2, 0.6)), sharper)
    assert verdict(sharper) == "not reproduced"


@pytest.mark.control("brain-width", power=True)
def test_the_width_is_near_the_best_only_where_it_was_planted_so(judge):
    def world(width):
        widths = each(six(tuned(CIRCLE, width, 0.5)), measurements.by_width, SETTINGS)
        return {"brain-width": evidence.width(widths)}

    narrow = world(0.7)
    judge(world(2.1), narrow)
    assert verdict(narrow) == "not reproduced"


@pytest.mark.control("brain-variance")
def test_uneven_rates_pay_and_uneven_trials_that_carry_no_place_do_not(judge):
    def world(rats):
        balls = each(rats, measurements.uneven_balls, replace(SETTINGS, probes=200))
        return {"brain-variance": evidence.variance(balls)}

    def with_junk(rat):
        """Some trials are silent, and some are bursts of cells from all over the track."""
        rng = np.random.default_rng(int(rat.name))
        kind = rng.choice(3, (len(rat.item), 1), p=[0.3, 0.14, 0.56])
        bursts = rng.poisson(3, rat.counts.shape)
        return replace(rat, counts=np.choose(kind, [rat.counts, 0, bursts]))

    def rats(tuning):
        return [recorded(LINE, tuning, number, 5000, group="track") for number in range(3)]

    louder_at_one_end = tuned(LINE, 3, 0.3, cells=60) * np.geomspace(0.1, 3, 60)
    junk = map(with_junk, rats(tuned(LINE, 2, 0.5, cells=60)))
    judge(world(rats(louder_at_one_end)), world(junk))
