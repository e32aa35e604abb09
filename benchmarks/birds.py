"""Head runs against one extraction pass, and the threshold sweep against enumeration. Needs the birds."""

import sys
from functools import partial
from itertools import product

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from baselines import enumerate_pairs
from semres.checkpoints import Checkpoints
from semres.scoring.triplets import Triplets
from semres_book.birds import experiment
from semres_book.birds.parameters import Parameters
from semres_book.experiment import as_parameters
from semres_book.publishing import records
from timing import peak_memory, report, seconds

parameters = as_parameters(Parameters, records.read(records.committed("birds")).run["parameters"])
cpu = torch.device("cpu")
birds = experiment.load(parameters)
arm = experiment.arms(parameters)[0]
prepared = []
extraction = seconds(
    lambda: prepared.extend(experiment.prepare(Checkpoints(), parameters.model, arm, birds, cpu))
)
runs = [
    partial(experiment.train, lambda: prepared, birds, parameters, arm, alpha, seed, cpu)
    for alpha, seed in product(arm.alphas, arm.seeds)
]
heads = sum(map(seconds, runs))
print(
    f"{len(runs)} head runs with their scores: {heads:.0f} s = {heads / extraction:.2f} of one extraction's {extraction:.0f} s (limit 2)"
)

# Two photographs of each species, so that the enumeration can be run in full.
rows = np.concatenate(
    [np.flatnonzero(birds.species == kind)[:2] for kind in range(len(birds.names))]
)
label = birds.species[rows]
distance = pdist(prepared[1][rows].float())
thresholds = np.quantile(distance, np.linspace(0, 1, 50))
kinds = len(birds.names)
tree = birds.distance.round()
truth = tree[np.ix_(label, label)]
near = [1.0 * (squareform(distance) <= threshold) for threshold in thresholds]
listed = []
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
