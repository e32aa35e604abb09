"""A notebook's parameter values, as an experiment receives them."""

from pathlib import Path

from semres.experiments.definition import as_parameters
from semres.publishing.parameters import declared

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"


def values(name, **changes):
    cell = (NOTEBOOKS / f"{name}.py").read_text().split('tags=["parameters"]\n')[1].split("# %%")[0]
    defaults = {key: one.default for key, one in declared(cell).items()}
    assert changes.keys() <= defaults.keys()
    return defaults | ({"device": "cpu"} if "device" in defaults else {}) | changes


def parameters(kind, name, **changes):
    """The same values, as the chapter's dataclass."""
    return as_parameters(kind, values(name, **changes))
