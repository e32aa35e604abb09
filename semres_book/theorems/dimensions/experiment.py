"""The scores of each torus, computed and simulated."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from semres.scoring import homogeneous, kernels
from semres.scoring.kernels import Kernel
from semres.scoring.simulation import simulate
from semres_book.theorems.simulated_checks import beside, column_major

POWERS = (1, 2)


def scores(
    dimensions: int, power: int, resolutions: Sequence[float], kernel: Kernel = kernels.linear
) -> pd.DataFrame:
    """Two-item scores of one torus at some resolutions."""
    space = homogeneous.torus(dimensions, power)
    computed = homogeneous.of_kernel(kernel, resolutions, space=space)
    mass = space.ball_mass(np.asarray(resolutions))[0]
    return pd.DataFrame(
        {
            "power": power,
            "dimensions": dimensions,
            "resolution": resolutions,
            "b": mass,
            **vars(computed),
        }
    )


def curves(most: int, kernel: Kernel = kernels.linear) -> pd.DataFrame:
    """The whole curve of each torus, out to the resolution that covers it."""
    tables = []
    for power, dimensions in product(POWERS, range(1, most + 1)):
        diameter = homogeneous.torus(dimensions, power).diameter
        tables.append(scores(dimensions, power, np.linspace(0, diameter, 201)[1:].tolist(), kernel))
    return pd.concat(tables, ignore_index=True)


def peaks(table: pd.DataFrame) -> pd.DataFrame:
    """The row of `curves` at which each torus generalizes best."""
    return table.loc[table.groupby(["power", "dimensions"]).p_s.idxmax()]


def at_one_resolution(most: int, radius: float, kernel: Kernel = kernels.linear) -> pd.DataFrame:
    """The scores of each torus under the same kernel."""
    return pd.concat(
        scores(dimensions, power, [radius], kernel)
        for power, dimensions in product(POWERS, range(1, most + 1))
    )


def simulated(most: int, trials: int, seed: int) -> pd.DataFrame:
    """Each torus beside a simulation, at a small, a middling and a large ball mass."""
    rng, rows = np.random.default_rng(seed), []
    for power, dimensions, mass in product(POWERS, range(1, most + 1), (0.1, 0.5, 0.9)):
        space = homogeneous.torus(dimensions, power)
        radius = space.resolution(mass)
        kernel = partial(kernels.linear, resolution=radius)
        played = simulate(column_major(space), kernel, 2, trials, rng)
        computed = homogeneous.of_kernel(kernels.linear, radius, space=space)
        rows.append(
            {"power": power, "dimensions": dimensions, "b": mass} | beside(played, computed, trials)
        )
    return pd.DataFrame(rows)
