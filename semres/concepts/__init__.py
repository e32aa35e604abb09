"""How many attributes describe a visual concept: the methods of Shi et al. (2023).

Concepts are always in the sorted order of their labels, as `numpy.unique` gives it.
"""

from typing import TYPE_CHECKING

from semres._lazy import lazy_attributes

if TYPE_CHECKING:
    from semres.concepts.attributes import attribute_likelihood, heatmap, roa
    from semres.concepts.complexity import visual_complexity
    from semres.concepts.description import accuracy_curves, description_length
    from semres.concepts.generalizing import (
        analogy_scores,
        generalization,
        harmonic_prior,
        similarity_score,
    )
    from semres.concepts.u_shape import TwoLines, two_lines

__all__ = [
    "TwoLines",
    "accuracy_curves",
    "analogy_scores",
    "attribute_likelihood",
    "description_length",
    "generalization",
    "harmonic_prior",
    "heatmap",
    "roa",
    "similarity_score",
    "two_lines",
    "visual_complexity",
]
__getattr__ = lazy_attributes(
    __name__,
    names={
        **dict.fromkeys(["attribute_likelihood", "heatmap", "roa"], "attributes"),
        **dict.fromkeys(["accuracy_curves", "description_length"], "description"),
        **dict.fromkeys(
            ["analogy_scores", "generalization", "harmonic_prior", "similarity_score"],
            "generalizing",
        ),
        **dict.fromkeys(["TwoLines", "two_lines"], "u_shape"),
        "visual_complexity": "complexity",
        "describe": "orders",
    },
)
