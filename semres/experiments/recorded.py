"""The experiments that are recorded, by the name of their notebook.
# ruff: noqa

Only the commands import this list. A notebook imports its own experiment, so that editing one
chapter executes no other.
"""

from importlib import import_module
from typing import Any

from semres.experiments.definition import Experiment

# TEMPORARY while chapters move: becomes a literal table.
EXPERIMENTS: dict[str, Experiment[Any]] = {}
for _name in [
    "birds",
    "bridge",
    "description_length",
    "hidden_states",
    "llm_capacity",
    "llm_years",
    "people",
    "new_concepts",
    "one_domain",
    "rules_and_similarity",
    "visual_complexity",
    "vlm_colour",
    "vlm_space",
]:
    try:
        EXPERIMENTS[_name] = import_module(f"semres.experiments.{_name}.experiment").EXPERIMENT
    except ImportError:
        pass
