"""What a measurement found, in three plain sentences: generalization, identification, structure."""

import numpy as np

from semres.measuring.differences import difference
from semres.measuring.results import (
    LEAST_R_SQUARED,
    SIGNIFICANCE,
    Representation,
    Results,
)

_FEW_ITEMS = 8  # with fewer, the test of structure can hardly pass


def finding(result: Results) -> str:
    """The three sentences, for the first n."""
    sentences = _of_one(result) if len(result.representations) == 1 else _of_several(result)
    return " ".join(sentences)


def structure(result: Results, representation: Representation) -> str:
    """One sentence on whether similarity falls with true distance, and how."""
    test = f"p = {representation.structure_p:.3f}; the bar is p < {SIGNIFICANCE:g}"
    if representation.reversed:
        return (
            "No structure found: similarity rises with true distance where it should fall, so the "
            f"truth looks reversed ({test})."
        )
    if representation.structure_p >= SIGNIFICANCE:
        too_few = ", but so few items could hardly show any" if result.items < _FEW_ITEMS else ""
        return (
            "No structure found: similarity does not fall with true distance more than with "
            f"shuffled labels ({test}){too_few}."
        )
    if not representation.structured:
        return (
            f"No structure found: similarity falls a little with true distance ({test}), but no "
            f"kernel explains even {LEAST_R_SQUARED:.0%} of how it varies."
        )
    if not representation.fits:
        return (
            f"Items at true distance 0 are more alike than others ({test}), but similarity falls no "
            "further, so there is no resolution to fit."
        )
    best = representation.fits[0]
    falls = f"Similarity falls with true distance ({test})"
    if best.too_coarse:
        return f"{falls}, but the items are too coarse to fix its resolution."
    return (
        f"{falls}, most like the {best.kernel} kernel with resolution ε = {best.resolution:.3g} and "
        f"noise Δ = {best.noise:.2f}."
    )


def _of_one(result: Results) -> list[str]:
    (only,) = result.representations
    return [
        f"Given a probe and {result.n[0]} items, {only.name!r} chooses the truly nearest item "
        f"{only.p_s[0]:.1%} of the time, against {only.null.p_s[0]:.1%} with shuffled labels and "
        f"{result.ceiling.p_s[0]:.1%} for a perfect encoder.",
        f"It picks out {_target(result)} {only.p_i[0]:.1%} of the time, against "
        f"{result.ceiling.p_i[0]:.1%} for a perfect encoder.",
        structure(result, only),
    ]


def _of_several(result: Results) -> list[str]:
    count = len(result.representations)
    structured = sum(representation.structured for representation in result.representations)
    return [
        f"Given a probe and {result.n[0]} items, the best of these {count} representations at "
        f"choosing the truly nearest item is {_winner(result, 'p_s')}.",
        f"The best at picking out {_target(result)} is {_winner(result, 'p_i')}.",
        f"Similarity falls with true distance in {structured} of the {count} (the bar is "
        f"p < {SIGNIFICANCE:g}).",
    ]


def _winner(result: Results, task: str) -> str:
    """The name and score of the best on a task, and whether it is clearly ahead of the next."""
    best, second, *_ = sorted(result.representations, key=lambda one: -getattr(one, task)[0])
    lead = difference(best, second, task)[0]
    if lead.value < 1e-9:
        standing = "level with"
    elif np.isnan(lead.low):
        standing = "followed by"
    else:
        standing = "clearly ahead of" if lead.low > 0 else "not clearly ahead of"
    return (
        f"{best.name!r} (right {getattr(best, task)[0]:.1%} of the time), {standing} "
        f"{second.name!r} ({getattr(second, task)[0]:.1%})"
    )


def _target(result: Results) -> str:
    """What identification must find."""
    has_repeats = result.samples > result.items
    return "another sample of the probe's item" if has_repeats else "the probe itself"
