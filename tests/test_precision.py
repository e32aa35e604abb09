"""The `measure` chapter's section on precision: planted worlds, and a slice of its record."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from semres_book.birds import precision
from semres_book.birds.precision_figures import costs_table, fewest_dimensions
from settings import method, recorded

METHOD = method("measure")
LABEL = np.repeat(np.arange(32), 6)


def tables_of(centres, distance, codes, noise):
    """A last, constant number keeps the samples' lengths alike, as scaling to length 1 assumes."""
    samples = np.random.default_rng(1).normal(centres[LABEL], noise)
    vectors = np.column_stack([samples, np.full(len(LABEL), 1000)])
    functions = METHOD.compress, METHOD.best_match
    return precision.score_codes(vectors, LABEL, distance, codes, *functions)


def scores_of(*world, noise):
    return tables_of(*world, noise)["scores"]


def test_a_code_has_as_many_equally_full_levels_as_its_bits_allow():
    x = np.random.default_rng(0).normal(size=(64, 5)) * [1, 9, 1, 1, 1]
    code = METHOD.compress(x, x, 2, 3, rotate=False)
    assert [np.unique(column, return_counts=True)[1].tolist() for column in code.T] == [[8] * 8] * 2
    assert abs(np.corrcoef(code[:, 0], x[:, 1])[0, 1]) > 0.95


def test_a_code_tells_its_cells_apart_unless_noise_blurs_them():
    corners = np.array([*product([-1, 1], repeat=5)]) * [16, 8, 4, 2, 1.0]
    world = corners, cdist(corners, corners), [(kept, 1, False) for kept in (1, 3, 5)]
    assert scores_of(*world, noise=0.01).told_apart.tolist() == pytest.approx([2, 8, 32], rel=0.1)
    assert scores_of(*world, noise=100).told_apart.max() < 2.5  # as many cells, but no use


def test_the_fall_begins_where_the_curve_joins_its_line_and_not_at_the_number_told_apart():
    corners = np.array([*product([-1, 1], repeat=5)]) * [16, 8, 4, 2, 1.0]
    world = corners, cdist(corners, corners), [(5, 8, True)]
    clean, noisy = (costs_table(**tables_of(*world, noise)).iloc[0] for noise in (0.01, 8))
    n = 2 ** np.arange(11)  # with no errors, n·p_I is 32 (1 - (31/32)ⁿ)
    assert int(clean["1/n from"]) == n[1 - (31 / 32) ** n >= 0.9][0]
    assert float(noisy["told apart"]) < 16 < int(noisy["1/n from"])


def test_generalization_needs_fewer_dimensions_only_if_the_truth_lies_in_the_first():
    rng = np.random.default_rng(0)
    clade = np.where(np.arange(32) < 16, 6.0, -6.0)
    centres = np.column_stack([clade, rng.normal(size=(32, 7))])
    codes = [(1, 8, True), (8, 8, True)]
    by_clade = cdist(clade[:, None], clade[:, None]) + 1 - np.eye(32)
    by_the_rest = cdist(centres[:, 1:], centres[:, 1:])
    for truth, needed in ((by_clade, 1), (by_the_rest, 8)):
        scores = scores_of(centres, truth, codes, noise=0.2)
        assert [fewest_dimensions(scores, task) for task in ("p_s", "p_i")] == [needed, 8]


def test_one_bit_costs_generalization_only_if_the_truth_is_in_more_than_the_signs():
    corners = np.array([*product([-1, 1], repeat=5)]) * [1.4, 1.3, 1.2, 1.1, 1.0]
    far_out = corners * np.where(corners.prod(axis=1, keepdims=True) > 0, 5, 1)
    for centres, is_costly in ((corners, False), (far_out, True)):
        (row,) = scores_of(
            centres, cdist(centres, centres), [(5, 1, False)], noise=0.01
        ).itertuples()
        assert (row.p_s_change_high < -0.05) == is_costly and row.p_i_change > -0.05


def test_a_slice_of_the_record_is_reproduced(data_set, downloaded):
    data_set("birds", "bird-tree")
    tables, settings = recorded("measure")
    settings = settings.replace(encoder=downloaded(settings.encoder), device="cpu")
    birds = precision.photographs_of(settings)
    del birds.files.paths[precision.SLICE * settings.photographs :]
    vectors = precision.embeddings(settings, birds)
    rerun = precision.score_slice(vectors, birds, METHOD.compress, METHOD.best_match)
    # Pooling caps the units that vary most over all its inputs, which here are fewer. So the
    # embeddings differ a little from the record's, and one probe may go the other way.
    scores = ["p_s", "p_i", "p_s_change", "p_i_change"]
    stored = tables["slice"][scores].to_numpy()
    assert rerun[scores].to_numpy() == pytest.approx(stored, abs=1 / rerun.probes[0])
