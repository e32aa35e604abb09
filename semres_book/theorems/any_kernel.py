"""The computed parts of the `any_kernel` chapter: peaks, simulations, and their figure."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from semres import theory
from semres.checks import Floats
from semres.plots.theme import BLACK, GREY, Drawn, panels, shades, shared_legend
from semres.scoring import homogeneous, kernels, spaces
from semres_book.theorems.simulated_checks import Agreement, agreement, compare, linear_decay


def scores_at_peaks(noise: float) -> pd.DataFrame:
    """Two-item scores at the resolution that generalizes best, for several kernels and spaces."""

    def step_in(space: spaces.Space) -> Callable[[float], theory.Scores]:
        return lambda radius: theory.step(space.ball_mass(radius * space.diameter).clip(0, 1))

    def on_circle(kernel: kernels.Kernel, floor: float) -> Callable[[float], theory.Scores]:
        return lambda radius: homogeneous.of_kernel(kernel, radius, noise=floor)

    cases = {
        ("step", "circle", noise): on_circle(kernels.step, noise),
        ("linear", "circle", 0.0): on_circle(kernels.linear, 0),
        ("step", "segment", 0.0): step_in(spaces.SEGMENT),
        ("linear", "circle", noise): on_circle(kernels.linear, noise),
        ("exponential", "circle", noise): on_circle(kernels.exponential, noise),
    }
    rows = []
    for (kernel, space, floor), at in cases.items():
        best = minimize_scalar(
            lambda radius, at=at: -at(radius).p_s.mean(),
            bounds=(1e-3, 0.5),
            options={"xatol": 1e-7},
        ).x
        rows.append(
            {
                "kernel": kernel,
                "space": space,
                "Δ": floor,
                "p_S": at(best).p_s.mean(),
                "p_I": at(best).p_i.mean(),
            }
        )
    return pd.DataFrame(rows)


def best_steps(bound: Callable[[int, float], float]) -> pd.DataFrame:
    """The best step kernel for 2 to 3,000 items at several floors, beside `bound(n, noise)`."""
    return pd.DataFrame(
        {
            "n": n,
            "noise": floor,
            **vars(theory.best_resolution(n, floor)),
            "bound": bound(n, floor),
        }
        for floor in (0, 0.001, 0.01, 0.1)
        for n in np.unique(np.geomspace(2, 3000, 40).astype(int))
    )


def simulations(noise: float, trials: int, seed: int) -> dict[str, Agreement]:
    """How well the three cases that the paper leaves open agree with simulation."""

    def shepard(b: Floats, n: int, floor: float) -> theory.Scores:
        return homogeneous.of_kernel(kernels.exponential, b / 2, n, floor)

    circle = [spaces.CIRCLE]
    check = partial(compare, masses=[0.1, 0.3, 0.7], trials=trials, seed=seed, n=[3, 8])
    tables = {
        "Step with noise, in four spaces": check(
            spaces.SPACES, kernels.step, theory.step, noise=[noise]
        ),
        "Linear decay": check(circle, kernels.linear, linear_decay),
        "Exponential with a floor": check(circle, kernels.exponential, shepard, noise=[noise]),
    }
    return {name: agreement(table) for name, table in tables.items()}


def best_by_items(table: pd.DataFrame, limits: Mapping[str, float]) -> Drawn:
    """The best resolution and the best p_S of the step kernel, as items are added."""
    figure, (left, right) = panels(2, height=3.2)
    for colour, (floor, rows) in zip(
        shades(table.noise.nunique()), table.groupby("noise"), strict=True
    ):
        left.loglog(rows.n, rows.n * rows.b, color=colour, label=f"Δ = {floor:g}")
        right.semilogx(rows.n, rows.p_s, color=colour)
        if floor:
            right.semilogx(rows.n, rows.bound, color=colour, ls=":")
    left.axhline(limits["nb"], color=GREY, ls="--", lw=1, label="limit without noise")
    right.axhline(limits["p_s"], color=GREY, ls="--", lw=1)
    right.plot([], [], color=BLACK, ls=":", label="bound set by noise")
    left.set(xlabel="items $n$", ylabel="items within reach, $n\\,b^*$")
    right.set(xlabel="items $n$", ylabel="best $p_S$")
    shared_legend(figure, 3)
    return figure, table.rename(columns={"b": "best_b", "bound": "bound_on_p_s"})
