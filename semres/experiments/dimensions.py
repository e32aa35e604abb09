"""A.7: linear decay on tori of several dimensions."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from semres.experiments.simulated_checks import beside
from semres.scoring import homogeneous, kernels
from semres.scoring.simulation import simulate

POWERS = (1, 2)


def scores(dimensions: int, power: int, resolutions: Sequence[float]) -> pd.DataFrame:
    """Two-item scores of one torus at some resolutions."""
    space = homogeneous.torus(dimensions, power)
    found = homogeneous.of_kernel(kernels.linear, resolutions, space=space)
    mass = [space.ball_mass(radius)[0] for radius in resolutions]
    return pd.DataFrame(
        {
            "power": power,
            "dimensions": dimensions,
            "resolution": resolutions,
            "b": mass,
            **vars(found),
        }
    )


def curves(most: int) -> pd.DataFrame:
    """The whole curve of each torus, out to the resolution that covers it."""
    tables = []
    for power, dimensions in product(POWERS, range(1, most + 1)):
        diameter = homogeneous.torus(dimensions, power).diameter
        tables.append(scores(dimensions, power, np.linspace(0, diameter, 201)[1:].tolist()))
    return pd.concat(tables, ignore_index=True)


def simulated(most: int, trials: int, seed: int) -> pd.DataFrame:
    """Each torus beside a simulation, at a small, a middling and a large ball mass."""
    rng, rows = np.random.default_rng(seed), []
    for power, dimensions, mass in product(POWERS, range(1, most + 1), (0.1, 0.5, 0.9)):
        space = homogeneous.torus(dimensions, power)
        radius = space.resolution(mass)
        played = simulate(space, partial(kernels.linear, resolution=radius), 2, trials, rng)
        computed = homogeneous.of_kernel(kernels.linear, radius, space=space)
        rows.append(
            {"power": power, "dimensions": dimensions, "b": mass} | beside(played, computed, trials)
        )
    return pd.DataFrame(rows)
