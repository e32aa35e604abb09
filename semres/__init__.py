"""Generalization (p_S) against identification (p_I), for any representation.

Subpackages load on first use, so importing this one loads no torch, SymPy or matplotlib.
"""

from typing import TYPE_CHECKING

from semres import released
from semres._lazy import lazy_attributes
from semres.errors import InputError

if TYPE_CHECKING:
    from semres import concepts, experiments, theory
    from semres.diagnostics.api import measure
    from semres.diagnostics.result import Measurement
    from semres.scoring.exact import score

__version__ = "0.1.0"
__all__ = ["InputError", "Measurement", "concepts", "experiments", "measure", "score", "theory"]
__getattr__ = lazy_attributes(
    __name__,
    modules=["concepts", "experiments", "theory"],
    names={
        "score": "scoring.exact",
        "measure": "diagnostics.api",
        "Measurement": "diagnostics.result",
    },
)
released.install()
