"""A notebook's parameter values, as an experiment receives them."""

from pathlib import Path

from semres.publishing.parameters import declared

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"


def values(name, **changes):
    cell = (NOTEBOOKS / f"{name}.py").read_text().split('tags=["parameters"]\n')[1].split("# %%")[0]
    defaults = {key: one.default for key, one in declared(cell).items()}
    assert changes.keys() <= defaults.keys()
    return defaults | ({"device": "cpu"} if "device" in defaults else {}) | changes
