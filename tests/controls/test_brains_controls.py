import numpy as np
import pytest
from planted_cells import CIRCLE, DECODER, SETTINGS, each, recorded, tuned

from semres_book.living import brains
from semres_book.living import brains_evidence as evidence
from semres_book.publishing import claims


def six(tuning, **options):
    return [recorded(CIRCLE, tuning, number, **options) for number in range(6)]


def verdict(world):
    ((key, found),) = world.items()
    return claims.load()[key].verdict(found)


@pytest.mark.control("brain-floor")
def test_bumps_on_a_baseline_have_a_floor_and_a_likelihood_that_only_looks_flat_has_none(judge):
    def world(tuning):
        zones = each(six(tuning), brains.near_and_far)
        return {"brain-floor": evidence.on_floor(zones)}

    angle = 2 * np.pi * (np.arange(16)[:, None] / 16 - np.arange(19) / 19)
    judge(world(tuned(CIRCLE, 0.6, 0.3)), world(0.3 * np.exp(np.cos(angle))))


@pytest.mark.control("brain-spikes")
def test_more_spikes_help_only_if_their_noise_is_not_shared(judge):
    def world(rate, misread):
        short, long = (six(time * tuned(CIRCLE, 3, rate), misread=misread) for time in (1, 2))
        levels = [(200, one) for one in short] + [(400, one) for one in long]
        windows = brains.by_level("window_ms", levels, DECODER, SETTINGS)
        cells = each(short, brains.by_cells)
        return {"brain-spikes": evidence.on_more_spikes(cells, windows)}

    judge(world(0.2, misread=0), world(50, misread=3))


@pytest.mark.control("brain-contrast")
def test_a_contrast_that_only_sharpens_tuning_does_not_raise_both_scores(judge):
    def world(high):
        levels = [
            (contrast, recorded(CIRCLE, tuning, number, animal=f"monkey {number % 2}"))
            for contrast, tuning in ((10, tuned(CIRCLE, 2, 0.3)), (100, high))
            for number in range(10)
        ]
        return {
            "brain-contrast": evidence.on_contrast(
                brains.by_level("contrast", levels, DECODER, SETTINGS)
            )
        }

    sharper = world(tuned(CIRCLE, 0.7, 0.3))
    judge(world(tuned(CIRCLE, 2, 0.6)), sharper)
    assert verdict(sharper) == "not reproduced"


@pytest.mark.control("brain-width", power=True)
def test_the_width_is_near_the_best_only_where_it_was_planted_so(judge):
    def world(width):
        widths = each(six(tuned(CIRCLE, width, 0.5)), brains.by_width)
        return {"brain-width": evidence.on_width(widths)}

    narrow = world(0.7)
    judge(world(2.1), narrow)
    assert verdict(narrow) == "not reproduced"
