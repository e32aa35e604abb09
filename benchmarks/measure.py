"""Time and peak memory of `measure`, and its speed against rsatoolbox if that is installed. Linux.

Usage: python measure.py [SIZE ...]. The sizes are 1000, 2000, 4000 and 20000 unless given.
"""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy.spatial.distance import pdist

import semres
from timing import peak_memory, report, seconds


def embedded_points(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings of 768 numbers, and the points of a cube that they encode."""
    rng = np.random.default_rng(0)
    points = rng.random((size, 3))
    return np.cos(points @ rng.normal(0, 4, (3, 768))).astype(np.float32), points


def by_semres(embeddings: np.ndarray, points: np.ndarray, probes: int | None = None) -> None:
    """Everything that `measure` finds."""
    semres.measure(embeddings=embeddings, coordinates=points, probes=probes)


def by_rsatoolbox(embeddings: np.ndarray, points: np.ndarray) -> None:
    """One rank correlation of the correlation distances with the true ones."""
    from rsatoolbox import data, rdm

    model = rdm.calc_rdm(data.Dataset(embeddings), method="correlation")
    rdm.compare(model, rdm.RDMs(pdist(points)[None]), method="spearman")


sizes = sorted(map(int, sys.argv[1:])) or [1000, 2000, 4000, 20_000]
by_semres(*embedded_points(20))  # load the compiled loops
times = {}
for size in sizes:  # from small to large, since peak memory never falls
    work = partial(by_semres, *embedded_points(size))
    times[size], sampled = seconds(work), seconds(partial(work, probes=500))
    print(
        f"{size:,} × 768: {times[size]:.1f} s, or {sampled:.1f} s with 500 probes; "
        f"{peak_memory():.2f} GB (limit 2)"
    )
met = peak_memory() < 2

if find_spec("rsatoolbox"):
    by_rsatoolbox(*embedded_points(20))
    for size in (size for size in sizes if 2000 <= size <= 4000):
        theirs = seconds(partial(by_rsatoolbox, *embedded_points(size)))
        met &= report(f"rsatoolbox, {size:,} items", theirs, times[size], target=1)
else:
    print("rsatoolbox is not installed, so it was not timed.")
sys.exit(not met)
