"""How often the intervals of `measure` and `compare` cover their target, and noise shows structure.

Usage: python benchmarks/intervals.py [SETS]. The target is the mean estimate over all the sets.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import semres
from semres.scoring import kernels

sets = int(sys.argv[1]) if sys.argv[1:] else 100
Draw = Callable[[np.random.Generator], semres.Measurement]


def planted(kernel: str, items: int, rng: np.random.Generator) -> dict[str, Any]:
    """A kernel on random points of a segment, with each similarity jittered."""
    x = rng.random((items, 1))
    jitter = rng.uniform(0.7, 1.3, (items, items))
    return {
        "similarity": kernels.KERNELS[kernel](cdist(x, x), 0.15, 0.1) * jitter,
        "coordinates": x,
    }


def classes(rng: np.random.Generator) -> dict[str, Any]:
    """15 labels in a square, each with 4 noisy samples."""
    x, label = rng.random((15, 2)), np.repeat(np.arange(15), 4)
    vectors = np.cos(x[label] @ FREQUENCIES) + rng.normal(0, 0.4, (60, 16))
    return {"embeddings": vectors, "labels": label, "coordinates": x[label]}


def two_kernels(items: int) -> Draw:
    """A sharp and a broad kernel on random points of a segment, with each similarity jittered."""

    def draw(rng: np.random.Generator) -> semres.Measurement:
        x = rng.random((items, 1))
        first, second = (
            np.exp(-cdist(x, x) / reach) * rng.uniform(0.7, 1.3, (items, items))
            for reach in (0.1, 0.15)
        )
        return semres.measure(similarity={"a": first, "b": second}, coordinates=x, n=2)

    return draw


def two_codes(
    labels: int, samples: int, noises: tuple[float, float], probes: int | None = None
) -> Draw:
    """Two noisy copies of one code for random points of a square."""

    def draw(rng: np.random.Generator) -> semres.Measurement:
        label = np.repeat(np.arange(labels), samples)
        x = rng.random((labels, 2))[label]
        first, second = (rng.normal(np.cos(x @ FREQUENCIES), noise) for noise in noises)
        return semres.measure(
            embeddings={"a": first, "b": second}, labels=label, coordinates=x, n=2, probes=probes
        )

    return draw


def two_searches(labels: int, samples: int, noise: float, queries: bool) -> Draw:
    """With no truth: a code for labels that lie in clusters, and a noisier copy of it."""

    def draw(rng: np.random.Generator) -> semres.Measurement:
        centres = np.cos(rng.random((labels, 2)) @ FREQUENCIES) + rng.normal(0, 0.3, (labels, 16))
        label = np.repeat(np.arange(labels), samples)
        first = rng.normal(centres[label], noise)
        codes = {"a": first, "b": rng.normal(first, noise / 2)}
        if not queries:
            return semres.measure(embeddings=codes, labels=label, n=[2, labels])
        asked = {name: pd.DataFrame(code, index=label) for name, code in codes.items()}
        documents = dict.fromkeys(codes, pd.DataFrame(centres))
        return semres.measure(embeddings=documents, queries=asked, n=[2, labels])

    return draw


FREQUENCIES = np.random.default_rng(0).normal(0, 4, (2, 16))
CASES = {
    "step, 40 items": ("step", lambda rng: planted("step", 40, rng)),
    "linear, 15 items": ("linear", lambda rng: planted("linear", 15, rng)),
    "exponential, 40 items": ("exponential", lambda rng: planted("exponential", 40, rng)),
    "embeddings, 15 labels × 4": ("linear", classes),
}
PAIRS = {
    "two kernels, 10 items": (two_kernels(10), 2 * sets),
    "two kernels, 40 items": (two_kernels(40), 2 * sets),
    "equally good codes, 30 items": (two_codes(30, 1, (0.4, 0.4)), 2 * sets),
    "unequal codes, 15 labels × 4": (two_codes(15, 4, (0.3, 0.5)), 2 * sets),
    "unequal codes, 600 items, 200 probes": (two_codes(600, 1, (0.3, 0.5), probes=200), sets // 2),
}
SEARCHES = {
    "200 queries, mostly right": two_searches(200, 1, 0.3, queries=True),
    "30 documents × 5 queries": two_searches(30, 5, 0.6, queries=True),
    "100 pairs": two_searches(100, 2, 0.3, queries=False),
    "10 labels × 20": two_searches(10, 20, 0.6, queries=False),
}


def coverage(estimates: list[Any]) -> np.ndarray:
    """From each set's rows of (value, low, high), how often a row's interval holds its mean value."""
    value, low, high = np.transpose(estimates)
    target = value.mean(axis=1, keepdims=True)
    return ((low <= target) & (target <= high)).mean(axis=1)


worst = 1.0
for name, search in SEARCHES.items():
    results = [search(np.random.default_rng(seed)) for seed in range(2 * sets)]
    tables = [result.table().query("name == 'a'") for result in results]
    shares = {
        score: coverage([table[[score, f"{score}_low", f"{score}_high"]] for table in tables])
        for score in ("p_i", "top1")
    }
    gaps = [result.compare("a", "b")[["difference", "low", "high"]] for result in results]
    shares["their differences"] = coverage(gaps)
    listed = "; ".join(f"{score} {share.round(2).tolist()}" for score, share in shares.items())
    print(f"{name}, among 2 and all: covered {listed}", flush=True)
    worst = min(worst, *map(min, shares.values()))

for name, (kernel, draw) in CASES.items():
    rows = []
    for seed in range(sets):
        measured = semres.measure(**draw(np.random.default_rng(seed)), n=2).representations[0]
        fit = next((fit for fit in measured.fits if fit.kernel == kernel), None)
        fitted = [[np.nan] * 3] * 2
        if fit:
            fitted = [[fit.resolution, *fit.resolution_interval], [fit.noise, *fit.noise_interval]]
        rows.append(
            [
                [*measured.p_s, *measured.interval.p_s[:, 0]],
                [*measured.p_i, *measured.interval.p_i[:, 0]],
                *fitted,
            ]
        )
    value, low, high = np.transpose(rows)
    target = np.nanmean(value, axis=1, keepdims=True)
    covered = ((low <= target) & (target <= high)).sum(axis=1) / np.isfinite(value).sum(axis=1)
    print(f"{name}: p_S, p_I, ε, Δ covered {covered.round(2).tolist()}", flush=True)
    worst = min(worst, covered[:2].min())

rng = np.random.default_rng(1)
noise = [
    semres.measure(embeddings=rng.normal(size=(20, 8)), coordinates=rng.random(20), n=2)
    for _ in range(sets)
]
print(
    f"structure found in {sum(r.representations[0].structured for r in noise)} of {sets} sets of noise"
)

for name, (draw_pair, count) in PAIRS.items():
    tables = [draw_pair(np.random.default_rng(seed)).compare("a", "b") for seed in range(count)]
    gap, low, high = np.transpose([table[["difference", "low", "high"]] for table in tables])
    covered = coverage([table[["difference", "low", "high"]] for table in tables])
    width = np.median(high - low, axis=1) / (3.92 * gap.std(axis=1))
    print(
        f"{name}, {count} sets: p_S, p_I and any top-1 covered {covered.round(3).tolist()}; "
        f"width over the ideal {width.round(2).tolist()}",
        flush=True,
    )
    worst = min(worst, covered.min())
sys.exit(int(worst < 0.88))
