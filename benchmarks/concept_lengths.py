"""How far a description length can be trusted: `python benchmarks/concept_lengths.py FOLDER 60`.

Each concept's images are dealt into separate samples of that size. A concept's true length is the
same in all of them, so a test that tells two of its samples apart has raised a false alarm.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np

from semres.concepts.folder import embed_attributes
from semres.concepts.lengths import draw_splits, is_longer, lengths_over_splits
from semres.concepts.orders import Activations
from semres.inputs.images import list_images


def report(activations: Activations, label: np.ndarray, size: int) -> None:
    """Print how lengths vary between splits and between samples, and what is told apart."""
    rng, concepts = np.random.default_rng(0), label.max() + 1
    shuffled = [rng.permutation(np.flatnonzero(label == concept)) for concept in range(concepts)]
    samples = []
    for start in range(0, min(map(len, shuffled)) - size + 1, size):
        rows = np.concatenate([own[start : start + size] for own in shuffled])
        tests = draw_splits(label[rows], rows, 0)
        found = lengths_over_splits(activations.take(rows), label[rows], tests, 0.05, 0, ("Eq. 3",))
        samples.append(found.by_split())
    spread = np.median([one.max(axis=1) / one.min(axis=1) for one in samples])
    apart = [int(is_longer(one).sum()) for one in samples]
    print(f"{concepts} concepts of {size} images: longest split / shortest, median {spread:.1f}")
    print(f"  pairs told apart in each sample, of {concepts * (concepts - 1) // 2}: {apart}")

    ratios, alarms = [], []
    for first, second in combinations(samples, 2):
        ratios.extend(np.exp(np.abs(np.log(np.median(first, axis=1) / np.median(second, axis=1)))))
        alarms.extend(is_longer(np.array(pair)).any() for pair in zip(first, second, strict=True))
    if ratios:
        print(
            f"  ratio of two samples' lengths: median {np.median(ratios):.1f}, most {max(ratios):.0f}"
        )
        print(f"  false alarms, each pair tested alone: {sum(alarms)} of {len(alarms)}")


if __name__ == "__main__":
    labels, images = list_images(Path(sys.argv[1]), [])
    seen = embed_attributes("timm/resnet18.a1_in1k", images, "auto", [])
    report(seen, np.unique(labels, return_inverse=True)[1], int(sys.argv[2]))
