import numpy as np
import pytest
import sympy as sp

import semres
from semres.theory.symbolic import attributes
from semres_book.concepts import sets
from semres_book.concepts.visual_complexity import experiment
from settings import recorded


def test_the_symbolic_equations_are_the_librarys():
    given = sp.Matrix([[10, 60, 30], [1, 10, 89], [1, 50, 49]]) / 100
    found = attributes.reversals(given, sp.Matrix([2, 0, 8]) / 10)
    numbers = np.array(given, float)
    for equation, exact in ((2, found["Eq. 3"].exact), (3, found["Eq. 3"].other)):
        roa = semres.concepts.roa(numbers, range(3), equation=equation)
        assert np.exp(roa[0, :2]) == pytest.approx(np.array(exact, float))
    posterior = semres.concepts.generalization([[2, 0, 8]], numbers, range(3))
    assert posterior[:2] == pytest.approx(np.array(found["Eq. 4"].exact, float))


def test_a_wrong_posterior_fails_the_derivation(monkeypatch):
    attributes.marginal(2, 2)
    monkeypatch.setattr(
        attributes, "EQ_4_LINE_2", attributes.prior * attributes.own / attributes.rivals
    )
    with pytest.raises(ArithmeticError, match="Eq. 1"):
        attributes.marginal(2, 2)


def test_a_slice_of_the_recorded_entropies_is_reproduced():
    tables, settings = recorded("visual_complexity")
    found = experiment.entropies(sets.rendered(1, settings.images), settings.sizes)
    rows = tables["entropy"][tables["entropy"].concept == found.concept.iloc[0]]
    assert found.pairs.tolist() == pytest.approx(rows.pairs.tolist(), abs=1e-3)
