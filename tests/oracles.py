"""Slow, plain implementations that share no code with semres."""

from itertools import product

import numpy as np


def evidence(similarities, rule):
    """What the choice is proportional to, along the last axis."""
    return similarities if rule == "luce" else similarities == similarities.max(-1, keepdims=True)


def brute_force(g, d, n, weights=None, distinct=False, rule="luce"):
    """(p_S, p_I) by listing every draw."""
    g, d = np.asarray(g, np.longdouble), np.asarray(d)
    nu = np.ones(len(g)) if weights is None else np.asarray(weights, float)
    draws = np.array(list(product(range(len(g)), repeat=n)))
    chance = nu[draws].prod(axis=1)
    if distinct:
        chance = chance * (draws[:, 0] != draws[:, 1])
    rows = np.arange(len(draws))

    def luce(similarities):
        similarities = evidence(similarities, rule)
        total = similarities.sum(axis=1, keepdims=True)
        return np.where(total > 0, similarities / np.where(total > 0, total, 1), 1 / n)

    right = drawn = 0
    for p in range(len(g)):
        nearest = d[p, draws] == d[p, draws].min(axis=1, keepdims=True)
        weight = nu[p] * chance * ((draws != p).all(axis=1) if distinct else 1)
        right += weight @ ((luce(g[p, draws]) * nearest).sum(axis=1) / nearest.sum(axis=1))
        drawn += weight.sum()
    identified = luce(g[draws[:, :1], draws])[rows, 0]
    return float(right / drawn), float(chance @ identified / chance.sum())


def brute_force_held_out(g, d, n, own, weights, distinct=False, rule="luce"):
    """(p_S, p_I) by listing every item, each of its probes, and every draw."""
    g, items = np.asarray(g, np.longdouble), range(len(weights))
    right, drawn = np.zeros(2), np.zeros(2)
    for probe, item in enumerate(own):
        for draw in map(list, product(items, repeat=n)):
            if distinct and len(set(draw)) < n:
                continue
            similarity, distance = evidence(g[probe, draw], rule), d[probe, draw]
            choice = similarity / similarity.sum() if similarity.any() else np.full(n, 1 / n)
            chance = np.prod(weights[draw]) / list(own).count(item)
            if not (distinct and item in draw):
                right[0] += weights[item] * chance * choice[distance == distance.min()].mean()
                drawn[0] += weights[item] * chance
            if draw[0] == item:
                right[1] += chance * choice[0]
                drawn[1] += chance
    return tuple(right / drawn)


def circle_steps(items):
    steps = segment_steps(items)
    return np.minimum(steps, items - steps)


def segment_steps(items):
    return np.abs(np.arange(items)[:, None] - np.arange(items)).astype(float)
