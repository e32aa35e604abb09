"""Made-up subjects report from memory, and go through the analysis of the `people` chapter."""

import numpy as np
import pytest

from semres import theory
from semres_book.living import people_evidence as people
from test_people import accuracy, slots, trials


def world(errors):
    table = accuracy(trials(errors))
    advantage = people.advantage_over_equation_8(people.predict_held_out(table))
    return people.evidence(people.shuffle_control(table), advantage)


def declining_by_equation_8(rng, n, count):
    """A perfect report, or a guess."""
    remembered = (theory.step(0.5, n).p_i - 1 / n) / (1 - 1 / n)
    return rng.uniform(-np.pi, np.pi, count) * (rng.random(count) > remembered)


@pytest.mark.control("people-predicts", "people-decline")
def test_a_memory_that_declines_by_equation_8_is_told_from_one_with_slots(judge):
    judge(world(declining_by_equation_8), world(slots))
