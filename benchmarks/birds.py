"""Head runs against one extraction pass, and the threshold sweep against enumeration. Needs the birds."""

import sys
from functools import partial
from itertools import product

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from baselines import enumerate_pairs
from semres.experiments.birds import run
from semres.experiments.outcome import Checkpoints
from semres.publishing import records
from semres.scoring.triplets import Triplets
from timing import peak_memory, report, seconds

values, cpu = records.read(records.committed("birds")).run["parameters"], torch.device("cpu")
birds, arm, prepared = run.load(values), run.arms(values)[0], []
extraction = seconds(
    lambda: prepared.extend(run.prepare(Checkpoints(), values["model"], arm, birds, cpu))
)
runs = [
    partial(run.train, lambda: prepared, birds, values, arm, *one, cpu)
    for one in product(arm.alphas, arm.seeds)
]
heads = sum(map(seconds, runs))
print(
    f"{len(runs)} head runs with their scores: {heads:.0f} s = {heads / extraction:.2f} of one extraction's {extraction:.0f} s (limit 2)"
)

# Two photographs of each species, so that the enumeration can be run in full.
rows = np.concatenate(
    [np.flatnonzero(birds.species == kind)[:2] for kind in range(len(birds.names))]
)
label, distance = birds.species[rows], pdist(prepared[1][rows].float())
thresholds, kinds = np.quantile(distance, np.linspace(0, 1, 50)), len(birds.names)
tree, listed = birds.distance.round(), []
truth, near = (
    tree[np.ix_(label, label)],
    [1.0 * (squareform(distance) <= one) for one in thresholds],
)
baseline = seconds(lambda: listed.extend(enumerate_pairs(g, truth, range(len(g))) for g in near))
met = report(
    f"{len(rows)} photographs, 50 thresholds",
    baseline,
    seconds(lambda: Triplets(label, tree).sweep(distance), 5),
    20,
)

# The enumeration also draws triplets in which a species comes twice. Add their share to the sweep's.
other = label[:, None] != label
repeats = np.array([(kinds - 1) * (g[~other].mean() - g[other].mean()) for g in near])
distinct = Triplets(label, tree).sweep(distance).at("threshold", thresholds).p_s - 0.5
error = np.abs(0.5 + ((kinds - 1) * (kinds - 2) * distinct + repeats) / kinds**2 - listed).max()
peak = peak_memory()
print(f"  difference from enumeration: {error:.0e}; peak memory {peak:.1f} GB (limit 6)")
sys.exit(not (met and heads < 2 * extraction and error < 1e-9 and peak < 6))
