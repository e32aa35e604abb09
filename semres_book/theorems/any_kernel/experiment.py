"""The chapter's computed parts: where generalization peaks, and the simulations."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from semres import theory
from semres.checks import Floats
from semres.scoring import homogeneous, kernels, spaces
from semres_book.theorems.any_kernel.parameters import Parameters
from semres_book.theorems.simulated_checks import Agreement, agreement, compare, linear_decay


def peaks(noise: float) -> pd.DataFrame:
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


def simulations(parameters: Parameters) -> dict[str, Agreement]:
    """How well the three cases that the paper leaves open agree with simulation."""

    def shepard(b: Floats, n: int, floor: float) -> theory.Scores:
        return homogeneous.of_kernel(kernels.exponential, b / 2, n, floor)

    circle, noise = [spaces.CIRCLE], parameters.noise
    check = partial(
        compare, masses=[0.1, 0.3, 0.7], trials=parameters.trials, seed=parameters.seed, n=[3, 8]
    )
    tables = {
        "Step with noise, in four spaces": check(
            spaces.SPACES, kernels.step, theory.step, noise=[noise]
        ),
        "Linear decay": check(circle, kernels.linear, linear_decay),
        "Exponential with a floor": check(circle, kernels.exponential, shepard, noise=[noise]),
    }
    return {name: agreement(table) for name, table in tables.items()}
