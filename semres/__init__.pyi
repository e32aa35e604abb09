# lazy_loader reads this file at run time, and needs its imports to be relative.
from . import concepts, differentiable, experiments, plots, theory
from .choices.api import fit_choices
from .choices.choices import Choices
from .choices.conditions import Conditions
from .choices.results import ChoiceFit
from .errors import InputError
from .measuring.api import measure
from .measuring.measurement import Measurement
from .measuring.results import Curve, KernelFit, Pair, Representation
from .scoring.exact import score

__version__: str
__all__ = [
    "ChoiceFit",
    "Choices",
    "Conditions",
    "Curve",
    "InputError",
    "KernelFit",
    "Measurement",
    "Pair",
    "Representation",
    "concepts",
    "differentiable",
    "experiments",
    "fit_choices",
    "measure",
    "plots",
    "score",
    "theory",
]
