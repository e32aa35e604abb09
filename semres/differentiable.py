"""The exact score in torch, to train on. It is the integral of the `any_kernel` chapter."""

from __future__ import annotations  # the API reference imports this with a stand-in for torch

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.autograd.function import once_differentiable

from semres.checks import as_count
from semres.errors import InputError
from semres.scoring.exact import require_distance
from semres.scoring.rows import rank
from semres.scoring.task import items_as_probes
from semres.scoring.ties import tie_slack
from semres.theory import Scores
from semres.theory.quadrature import rule_up_to_one

_BLOCK_CELLS = 1 << 19  # probes × items × nodes that are held at once
_LOG_X_RANGE = -36.0, math.log(30)  # beyond it x·exp(-x) is negligible, and denormals are slow


def score(
    similarity: Tensor,
    distance: Tensor | ArrayLike,
    n: int = 2,
    weights: Tensor | ArrayLike | None = None,
) -> Scores:
    """The scores of `semres.score`, as tensors that carry gradients back to `similarity`.

    They are computed on its device and in its precision, or in single precision if that is higher.
    The inputs are checked, and the distances sorted, on the CPU. A similarity of 0, where Luce's
    rule can jump, gets a gradient of 0, and so does one below the least normal float.

    Parameters
    ----------
    similarity
        A square tensor of floats, none negative, in which a row is a probe and a column an item.
        Only the ratios within a row matter, so a softmax over each row will do. A value that only
        rounding has left below 0 counts as 0, here and in `distance`.
    distance
        The true distances, in the same order. They get no gradient.
    n
        Number of items to choose from.
    weights
        How often each item is drawn; equal by default. They get no gradient.

    Returns
    -------
    Scores
        `p_s` and `p_i`, each a tensor of one number.

    Raises
    ------
    InputError
        If `similarity` is not a tensor of floats or has overflowed, if `n` is not one whole number,
        or for any input that `semres.score` refuses.

    Examples
    --------
    >>> steps = (torch.arange(50.0)[:, None] - torch.arange(50.0)).abs()
    >>> resolution = torch.tensor(5.0, requires_grad=True)
    >>> scores = score(torch.exp(-steps / resolution) + 0.05, steps, n=5)
    >>> scores.p_i.backward()
    >>> round(scores.p_i.item(), 4), round(resolution.grad.item(), 4)
    (0.5667, -0.036)
    """
    if not (isinstance(similarity, Tensor) and similarity.is_floating_point()):
        kind = similarity.dtype if isinstance(similarity, Tensor) else type(similarity).__name__
        raise InputError(
            f"similarity must be a torch tensor of floats, not {kind}. Convert it, or use "
            "semres.score if you need no gradient."
        )
    if not similarity.isfinite().all():
        raise InputError(
            f"similarity has infinity or NaN, as when exp overflows: {similarity.dtype} ends at "
            f"exp({math.log(torch.finfo(similarity.dtype).max):.0f}). Pass logits.softmax(dim=1), "
            "which scores the same as logits.exp(). If the logits are NaN, training has diverged."
        )
    n = as_count(n, "n")
    task = items_as_probes(similarity, distance, weights)
    require_distance(task.distance, "distance")
    ranking = rank(task.distance, tie_slack(task.distance))
    order = torch.as_tensor(ranking.order, device=similarity.device)
    last = torch.as_tensor(ranking.last, device=similarity.device)

    log_g = _relative_logs(similarity.to(torch.promote_types(similarity.dtype, torch.float32)))
    nu = log_g.new_tensor(task.weights)
    depth = -log_g.detach().nan_to_num(neginf=0).min().item()
    log_t, h = map(log_g.new_tensor, rule_up_to_one(depth + math.log(n)))
    integrals = partial(_integrals, log_t=log_t - math.log(n), h=h, n=n)
    rows = max(_BLOCK_CELLS // (len(nu) * len(h)), 1)
    by_probe = log_g.gather(1, order), log_g.diagonal(), nu[order], last
    p_s, p_i = _InBlocks.apply(integrals, rows, *by_probe).T

    # The integrals leave out the draws in which every similarity is 0, and the choice is a guess.
    is_zero = log_g.isneginf()
    zero = (is_zero * nu).sum(dim=1)
    p_s, p_i = p_s + zero**n / n, p_i + is_zero.diagonal() * zero ** (n - 1) / n
    return Scores((nu * p_s).sum(), (nu * p_i).sum())  # autocast would round a matrix product


class _InBlocks(torch.autograd.Function):
    """A function of some rows at a time, which going backward is computed again and not stored.

    `torch.utils.checkpoint` does this too, but loads torch's compiler: seconds, and 200 MB.
    """

    @staticmethod
    def forward(ctx: Any, function: Callable[..., Tensor], rows: int, *inputs: Tensor) -> Tensor:
        ctx.function, ctx.rows = function, rows
        ctx.save_for_backward(*inputs)
        return torch.cat([function(*block) for block in _blocks(rows, *inputs)])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        gradients = []
        for part, log_g, log_own, *rest in _blocks(ctx.rows, slope, *ctx.saved_tensors):
            leaves = log_g.detach().requires_grad_(), log_own.detach().requires_grad_()
            with torch.enable_grad():
                total = (part * ctx.function(*leaves, *rest)).sum()
            gradients.append(torch.autograd.grad(total, leaves))
        return None, None, *map(torch.cat, zip(*gradients, strict=True)), None, None


def _blocks(rows: int, *tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    return zip(*(tensor.split(rows) for tensor in tensors), strict=True)


def _relative_logs(g: Tensor) -> Tensor:
    """The log of each similarity over the largest in its row, with gradients that stay finite."""
    tiny = torch.finfo(g.dtype).tiny
    log_g = torch.where(g >= tiny, g.clamp_min(tiny).log(), g.detach().clamp_min(0).log())
    return log_g - log_g.detach().amax(dim=1, keepdim=True).nan_to_num(neginf=0)


def _integrals(
    log_g: Tensor, log_own: Tensor, nu: Tensor, last: Tensor, log_t: Tensor, h: Tensor, n: int
) -> Tensor:
    """(p_S, p_I) of each probe. Its items run far to near, and `last` ends each run of ties."""
    probes, items = log_g.shape
    x = (log_g[..., None] + log_t).clamp(*_LOG_X_RANGE).exp()
    mass = nu[..., None] * torch.exp(-x)
    lead = mass * x
    if not last.all():  # gather each run of ties into its first place, and leave the others 0
        starts = last.roll(1, dims=1).flatten() * torch.arange(last.numel(), device=last.device)
        place = starts.cummax(dim=0).values
        mass, lead = (
            torch.zeros_like(part).flatten(0, 1).index_add(0, place, part.flatten(0, 1))
            for part in (mass, lead)
        )
        mass, lead = mass.view(probes, items, -1), lead.view(probes, items, -1)
    through = mass.cumsum(dim=1)
    p_s = (lead * _slope_of_power(through, through - mass, n)).sum(dim=1)
    own = (log_own[:, None] + log_t).clamp(*_LOG_X_RANGE).exp()
    p_i = own * torch.exp(-own) * through[:, -1] ** (n - 1)
    return (torch.stack([p_s, p_i], dim=1) * h).sum(dim=2)


def _slope_of_power(u: Tensor, v: Tensor, n: int) -> Tensor:
    """(uⁿ - vⁿ) / (u - v), with no subtraction to lose digits and no division by 0."""
    if n <= 2:
        return u + v if n == 2 else torch.ones_like(u)
    if n % 2:
        return u * _slope_of_power(u, v, n - 1) + v ** (n - 1)
    return (u + v) * _slope_of_power(u * u, v * v, n // 2)
