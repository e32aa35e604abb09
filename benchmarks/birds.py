"""Fine-tuning against a plain loop, and the threshold sweep against enumeration. Needs the birds."""

import sys
from copy import deepcopy

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from baselines import enumerate_pairs
from semres.checkpoints import Checkpoints
from semres.models.devices import choose_device
from semres.models.vision import resnet_stages
from semres.scoring.triplets import Triplets
from semres_book.birds import experiment
from semres_book.experiment import Parameters
from semres_book.publishing import catalogue, records
from semres_book.training import in_bfloat16
from timing import peak_memory, report, seconds

recorded = records.read(records.committed("birds")).run
method = {}
exec(recorded["method"], method)  # the notebook's loss, as the record keeps it
recipe = recorded["parameters"] | catalogue.load("birds").settings("cpu", {})
parameters = Parameters(**recipe).replace(species=20, photographs=30, epochs=3)
device = choose_device()


def fine_tuning() -> bool:
    """Whether our loop is twice as fast as a plain one, with the same loss in each epoch."""
    birds, ours, plain = experiment.photographs_of(parameters), [], []

    def loss(*batch: object) -> torch.Tensor:
        value = method["loss"](*batch)
        ours.append(value.item())
        return value

    make_tail, pixels = experiment.prepare(Checkpoints(), parameters, birds, device)
    trainer = experiment.Trainer(make_tail, pixels, birds, loss, 0.5, 42, parameters, device)
    body, last = resnet_stages(parameters.model).to(device), deepcopy(trainer.network[1])
    weights = [*body.parameters(), *last.parameters()]
    optimiser = torch.optim.SGD(weights, parameters.learning_rate, 0.9, weight_decay=1e-4)

    def plain_epoch(groups: list[np.ndarray]) -> None:
        for step, images in enumerate(groups, 1):
            features = body(pixels[images].to(device)).mean(dim=(2, 3))
            truth = trainer.species[images], trainer.kinship
            value = method["loss"](features, last(features), *truth, 0.5)
            (value / parameters.accumulate).backward()
            plain.append(value.item())
            if step % parameters.accumulate == 0 or step == len(groups):
                optimiser.step()
                optimiser.zero_grad()

    epochs = [trainer.shuffled(epoch) for epoch in range(parameters.epochs)]
    baseline = seconds(lambda: [*map(plain_epoch, epochs)])
    time = seconds(lambda: [*map(trainer.learn, epochs)])
    curves = np.reshape([plain, ours], (2, len(epochs), -1)).mean(axis=2)
    print(f"loss by epoch: {curves[0].round(3)} plain, {curves[1].round(3)} ours (limit 5% apart)")
    if in_bfloat16(device):
        is_fast = report("fine-tuning", baseline, time, 2)
    else:
        is_fast = True
        print(f"fine-tuning: {baseline / time:.1f}x. The target of 2x is for a CPU with bfloat16")
    return is_fast and np.allclose(*curves, rtol=0.05)


fine_tunes_well = fine_tuning()

# Made-up features of two photographs of each species, so that the enumeration can be run in full.
birds = experiment.photographs_of(parameters.replace(species=0))
label = np.repeat(np.arange(len(birds.names)), 2)
distance = pdist(np.random.default_rng(0).normal(birds.distance[label], 30))
thresholds = np.quantile(distance, np.linspace(0, 1, 50))
kinds = len(birds.names)
tree = birds.distance.round()
truth = tree[np.ix_(label, label)]
near = [1.0 * (squareform(distance) <= threshold) for threshold in thresholds]
listed = []
baseline = seconds(lambda: listed.extend(enumerate_pairs(g, truth, range(len(g))) for g in near))
met = report(
    f"{len(label)} photographs, 50 thresholds",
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
sys.exit(not (met and fine_tunes_well and error < 1e-9 and peak < 6))
