import numpy as np
import pandas as pd
import pytest
import sympy as sp
from PIL import Image

from semres.theory.symbolic import attributes
from semres_book.concepts.analysis import STANDS_FOR
from semres_book.concepts.sets import ImageSet
from semres_book.concepts.visual_complexity import evidence
from semres_book.concepts.visual_complexity.experiment import entropies
from settings import parameters


def on_equations():
    likelihood = sp.Matrix([[10, 60, 30], [1, 10, 89], [1, 50, 49]]) / 100
    return evidence.on_equations(attributes.reversals(likelihood, sp.Matrix([2, 0, 8]) / 10))


@pytest.mark.control("posterior")
@pytest.mark.parametrize(
    "name, wrong",
    [
        ("EQ_2", sp.log(attributes.own / (attributes.rivals + attributes.own))),
        ("EQ_4_LINE_2", attributes.own / (attributes.own + attributes.rivals)),
    ],
)
def test_the_posterior_is_derived_only_from_the_right_equations(judge, monkeypatch, name, wrong):
    right = on_equations()
    monkeypatch.setattr(attributes, name, wrong)
    judge(right, on_equations())


@pytest.mark.control("proportional", "proportional-posterior")
def test_true_multiples_are_proportional_and_the_printed_forms_are_not(judge, monkeypatch):
    printed = on_equations()
    monkeypatch.setattr(attributes, "eq_3", lambda: attributes.EQ_2 + sp.log(2))
    monkeypatch.setattr(attributes, "eq_4_line_3", lambda: 3 * attributes.EQ_4_LINE_2)
    judge(on_equations(), printed)


@pytest.mark.control("complexity-order")
def test_the_order_of_the_sets_is_found_and_two_groups_are_not_enough(judge):
    def world(greys):
        rng, settings, tables = (
            np.random.default_rng(0),
            parameters("visual_complexity"),
            [],
        )
        for name, count in zip(STANDS_FOR, greys, strict=True):
            images = [
                Image.fromarray(rng.integers(0, count, (112, 112, 3), np.uint8)) for _ in "ab"
            ]
            tables.append(
                entropies(ImageSet(name, images, np.arange(2), ["a", "b"], ""), settings.sizes)
            )
        return evidence.on_order(pd.concat(tables), settings)

    judge(world([2, 4, 8, 16, 32, 64]), world([8, 4, 2, 64, 32, 16]))
