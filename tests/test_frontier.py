import numpy as np
import pandas as pd
import pytest

import semres
from oracles import circle_steps
from semres.scoring import homogeneous
from semres.theory.frontier import best_kernel, frontier, scores_and_slopes
from semres_book.theorems.frontier import excess, families


def test_the_frontiers_objective_equals_score_and_its_gradient_is_right():
    rng = np.random.default_rng(0)
    log_g, mass = np.log(0.01) * np.sort(rng.random(7)), rng.dirichlet(np.ones(7))
    scores, slopes = scores_and_slopes(log_g, mass, 5, 0.01)
    exact = homogeneous.of_shells(np.exp(log_g)[None], mass, 5)
    assert scores == pytest.approx([exact.p_s[0], exact.p_i[0]], abs=1e-8)
    steps = [scores_and_slopes(log_g + 1e-6 * e, mass, 5, 0.01)[0] - scores for e in np.eye(7)]
    assert slopes == pytest.approx(np.transpose(steps) / 1e-6, abs=1e-6)


def test_the_frontier_matches_the_reference_values_and_its_ends():
    assert [best_kernel(2, floor).p_s for floor in (0.1, 0.01)] == pytest.approx(
        [0.717, 0.807], abs=1e-3
    )
    assert frontier(4, 0.1)[0].p_i == pytest.approx(1 / 1.3, abs=1e-6)


@pytest.mark.parametrize("count", [2, 8])
def test_no_kernel_passes_the_frontier_but_one_with_a_lower_floor_does(count):
    table, rng, d = families([count], [0.05]), np.random.default_rng(0), circle_steps(41)
    limit = table[table.kernel == "frontier"]
    profiles = 0.05 ** np.sort(rng.random((40, 21)) ** rng.lognormal(0, 1, (40, 1)))
    profiles[:, 0] = 1
    random = pd.DataFrame(vars(semres.score(g[d.astype(int)], d, count)) for g in profiles)
    assert excess(pd.concat([table[table.kernel != "frontier"], random]), limit) < 3e-4
    assert excess(families([count], [0.02]), limit) > 0.01
