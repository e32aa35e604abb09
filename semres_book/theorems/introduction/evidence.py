"""The evidence on §2's claim about a probe that is far from both items."""

from collections.abc import Callable, Mapping

import numpy as np

from semres.checks import Floats
from semres.scoring.simulation import luce
from semres_book.findings import Evidence
from semres_book.theorems.introduction.parameters import Parameters

ITEMS = (0.35, 0.65)  # their positions on the line
UNLIMITED = "unlimited resolution"
ON_A_FLOOR = "above a noise floor"
_FAR = 20  # decay lengths past the resolution


def evidence(
    kernels: Mapping[str, Callable[[Floats], Floats]], parameters: Parameters
) -> dict[str, Evidence]:
    """Set the kernel named `UNLIMITED` against all the others."""

    def chances(decay_lengths: float) -> dict[str, float]:
        nearer = parameters.resolution + decay_lengths * parameters.decay_length
        distance = np.array([nearer, nearer + ITEMS[1] - ITEMS[0]])
        return {name: float(luce(kernel(distance))[0]) for name, kernel in kernels.items()}

    def measures(decay_lengths: float) -> dict[str, float]:
        leads = {name: abs(chance - 0.5) for name, chance in chances(decay_lengths).items()}
        return {"unlimited": leads[UNLIMITED], "limited": max(leads[name] for name in limited)}

    limited = [name for name in kernels if name != UNLIMITED]
    listed = "; ".join(f"{chance:.3f} ({name})" for name, chance in chances(_FAR).items())
    found = f"The chance of choosing the nearer item is {listed}."
    if parameters.noise == 0:
        limited.remove(ON_A_FLOOR)
        found += " A floor of 0 limits nothing, so that kernel is left out."
    variants = {
        "with the probe half as far out": measures(_FAR / 2),
        "with the probe twice as far out": measures(_FAR * 2),
    }
    scale = f"exact, {_FAR} decay lengths past the resolution"
    return {"decision": Evidence.of(found, scale, [], measures(_FAR), variants)}
