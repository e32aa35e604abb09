"""The score in torch, the plot of its path, and the guide's example of both."""

import re

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure

import semres
from oracles import brute_force, circle_steps
from semres import differentiable
from semres.differentiable import score
from semres.paths import sources
from semres.plots import against_bound
from semres.theory.region import margin


def awkward(items, seed=0, depth=5, zeros=0.0):
    """Asymmetric similarities, tied distances and uneven weights, one of them 0."""
    rng = np.random.default_rng(seed)
    g = np.exp(-depth * rng.random((items, items))) * (rng.random((items, items)) >= zeros)
    d = rng.integers(1, items, (items, items)) * (1 - np.eye(items))
    return g, d, np.append(0, rng.random(items - 1))


def both(scores):
    return torch.stack([scores.p_s, scores.p_i])


@pytest.mark.parametrize("n", [1, 2, 3, 5])
@pytest.mark.parametrize("zeros", [0, 0.6, 1])
def test_it_equals_the_list_of_all_draws(n, zeros):
    g, d, weights = awkward(5, n, zeros=zeros)
    found = both(score(torch.tensor(g), torch.tensor(d), n, weights)).numpy()
    assert found == pytest.approx(brute_force(g, d, n, weights), abs=1e-8)


@pytest.mark.parametrize(("n", "depth"), [(2, 740), (7, 5), (1000, 30)])
def test_it_equals_semres_score_in_many_blocks_with_an_outlier(n, depth, monkeypatch):
    monkeypatch.setattr(differentiable, "_BLOCK_CELLS", 10_000)
    g, d, weights = awkward(24, depth=depth)
    d[-1, :-1] = d[:-1, -1] = 1e9
    exact = semres.score(g, d, n, weights)
    found = both(score(torch.tensor(g), d, n, weights)).numpy()
    assert found == pytest.approx([exact.p_s, exact.p_i], abs=1e-8)


@pytest.mark.parametrize(("n", "ties"), [(2, False), (2, True), (7, True)])
def test_its_gradient_is_that_of_finite_differences(n, ties, monkeypatch):
    monkeypatch.setattr(differentiable, "_BLOCK_CELLS", 300)  # two blocks
    g, d, weights = awkward(4, depth=3)
    d = d if ties else d * (1 + np.arange(4) / 100)
    similarity = torch.tensor(g, requires_grad=True)
    assert torch.autograd.gradcheck(lambda g: both(score(g, d, n, weights)), similarity)


@pytest.mark.parametrize("n", [2, 64])
def test_single_precision_survives_zeros_denormals_and_sixty_orders_of_magnitude(n):
    g, d, weights = awkward(12, depth=170, zeros=0.3)
    g[3] = 0
    single = torch.tensor(g * 1e30, dtype=torch.float32, requires_grad=True)
    double = single.detach().double().requires_grad_()
    found, exact = (both(score(g, d, n, weights)) for g in (single, double))
    (found.sum() + exact.sum()).backward()
    assert found.dtype == torch.float32 and torch.allclose(found.double(), exact, atol=1e-5)
    assert single.grad.isfinite().all()
    normal = single > 1e-37
    assert torch.allclose(
        (single * single.grad).double()[normal], (double * double.grad)[normal], atol=1e-6
    )


def test_rounding_below_zero_counts_as_zero():
    g, d, _ = awkward(6, zeros=0.4)
    rounded = torch.tensor(np.where(g == 0, -1e-8, g), requires_grad=True)
    found = both(score(rounded, d - 1e-7 * np.eye(6), 3))
    found.sum().backward()
    assert found.detach().numpy() == pytest.approx(brute_force(g, d, 3), abs=1e-8)
    assert rounded.grad.isfinite().all()


def test_half_precision_is_raised_to_single_even_under_autocast():
    g = torch.tensor(0.5 ** circle_steps(9), dtype=torch.bfloat16, requires_grad=True)
    with torch.autocast("cpu"):
        scores = score(g, circle_steps(9))
    scores.p_s.backward()
    assert scores.p_s.item() == pytest.approx(semres.score(g, circle_steps(9)).p_s, abs=1e-6)
    assert g.grad.abs().sum() > 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"similarity": np.eye(3)}, "torch tensor of floats, not ndarray"),
        ({"similarity": torch.eye(3, dtype=torch.int64)}, "not torch.int64"),
        ({"similarity": -torch.eye(3)}, "Negative"),
        ({"similarity": (99 * torch.eye(3)).exp()}, r"overflows: torch.float32 ends at exp\(89\)"),
        ({"similarity": torch.eye(4)}, "4 items"),
        ({"distance": torch.eye(3)}, "looks like a similarity"),
        ({"n": [2, 3]}, "one number"),
        ({"weights": [1, 2]}, "weights"),
    ],
)
def test_bad_input_is_refused(change, words):
    with pytest.raises(semres.InputError, match=words):
        score(**{"similarity": torch.eye(3), "distance": circle_steps(3)} | change)


def test_the_guides_ten_lines_climb_towards_the_bound_and_draw_their_path(tmp_path, monkeypatch):
    page = (sources() / "book" / "guide" / "training.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.S)
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    exec(code, names := {})
    first, *_, last = (margin(*scores, np.exp(-5)) for scores in names["path"])
    assert len(code.splitlines()) == 10 and (tmp_path / "path.png").stat().st_size
    assert 0 < last < first / 2


def test_the_plot_has_generalization_across_and_reaches_the_bound():
    axes = against_bound((0.6, 0.9), 0.1, Figure().subplots())
    edge, model = (line.get_xydata() for line in axes.lines)
    assert model.tolist() == [[0.6, 0.9]]
    assert edge.max(axis=0) == pytest.approx([semres.theory.bound(0.1), 1 / 1.1], abs=1e-4)


@pytest.mark.parametrize("scores", [[], [[0.5] * 3] * 2, [(50, 60)], [(np.nan, 0.5)], "high"])
def test_the_plot_refuses_what_is_not_pairs_of_scores(scores):
    with pytest.raises(semres.InputError, match="scores"):
        against_bound(scores, 0.1, Figure().subplots())
