"""Head runs against one extraction pass, and the threshold sweep against enumeration. Needs the birds."""

import sys
from itertools import product

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from baselines import enumerate_pairs
from semres.checkpoints import Checkpoints
from semres.scoring.triplets import Triplets
from semres_book.birds import experiment
from semres_book.experiment import Parameters
from semres_book.publishing import records
from timing import peak_memory, report, seconds

recorded = records.read(records.committed("birds")).run
parameters = Parameters(**recorded["parameters"])
method = {}
exec(recorded["method"], method)  # the notebook's loss, as the record keeps it
cpu = torch.device("cpu")
birds = experiment.photographs_of(parameters)
arm = experiment.arms(parameters)[0]
prepared = []
extraction = seconds(
    lambda: prepared.extend(
        experiment.prepare(Checkpoints(), parameters.model, arm.trains, arm.size, birds, cpu)
    )
)
runs = [*product(arm.alphas, arm.seeds)]
heads = seconds(
    lambda: [
        experiment.Trainer(*prepared, birds, method["loss"], *run, parameters, cpu).fit(arm.epochs)
        for run in runs
    ]
)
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
