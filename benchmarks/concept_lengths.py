"""How far a description length can be trusted: `python concept_lengths.py FOLDER 60 120`.

Each concept's images are dealt into separate samples of each size. A concept's true length is the
same in all of them, so a test that tells two of its samples apart has raised a false alarm.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np

from semres.concepts.folder import embed_attributes, find_copies
from semres.concepts.lengths import is_longer, lengths_over_splits
from semres.concepts.orders import Activations
from semres.concepts.pixels import THUMBNAIL, duplicate_groups
from semres.inputs.images import list_images, square


def ratios(runs: list[np.ndarray]) -> str:
    """The larger of a concept's two lengths over the smaller, for every pair of runs."""
    found = np.hstack([np.maximum(a / b, b / a) for a, b in combinations(runs, 2)])
    return f"median {np.median(found):.1f}, 9 in 10 within {np.quantile(found, 0.9):.1f}"


def report(seen: Activations, label: np.ndarray, thumbnails: np.ndarray, size: int) -> None:
    """Print how lengths vary between seeds and between samples, and what is told apart."""

    def lengths(rows: np.ndarray, seed: int) -> np.ndarray:
        sample, own = seen.take(rows), label[rows]
        groups = find_copies(sample, own, duplicate_groups(lambda at: thumbnails[rows[at]], own))
        return lengths_over_splits(sample, own, groups, 0.05, seed, ("Eq. 3",)).by_split()

    rng, concepts = np.random.default_rng(0), label.max() + 1
    shuffled = [rng.permutation(np.flatnonzero(label == concept)) for concept in range(concepts)]
    starts = range(0, min(map(len, shuffled)) - size + 1, size)
    dealt = [np.concatenate([own[start : start + size] for own in shuffled]) for start in starts]
    samples = [lengths(rows, 0) for rows in dealt]
    seeds = [samples[0], *(lengths(dealt[0], seed) for seed in (1, 2))]

    print(f"{concepts} concepts of {size} images")
    print(f"  between seeds, one split: {ratios([one[:, 0] for one in seeds])}")
    print(f"  between seeds, the median: {ratios([np.median(one, axis=1) for one in seeds])}")
    apart = [int(is_longer(one).sum()) for one in samples]
    print(f"  pairs told apart in each sample, of {concepts * (concepts - 1) // 2}: {apart}")
    if len(samples) > 1:
        print(f"  between samples: {ratios([np.median(one, axis=1) for one in samples])}")
        alarms = [
            is_longer(np.array(pair)).any()
            for first, second in combinations(samples, 2)
            for pair in zip(first, second, strict=True)
        ]
        print(f"  false alarms, each pair tested alone: {sum(alarms)} of {len(alarms)}")


if __name__ == "__main__":
    labels, images = list_images(Path(sys.argv[1]), [])
    activations = embed_attributes("timm/resnet18.a1_in1k", images, "auto", [])
    small = np.array([square(image, THUMBNAIL) for image in images])
    for each in sys.argv[2:]:
        report(activations, np.unique(labels, return_inverse=True)[1], small, int(each))
