"""What the colour task tells the attention head, which is its one subject that reads no prompt."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from semres.checks import Floats
from semres.models.subjects import Question

QUESTIONS = {"p_s": "most similar colour", "p_i": "same colour"}

Logits = Callable[[Any, Any, float], Any]  # of a head's query, its keys and its cap


@dataclass(frozen=True, kw_only=True)
class Scene(Question):
    """A question that knows where its squares are. Only the attention head is told.

    A place is (x, y) in the first image, each as a share of its side. The target is at the centre
    of the second.
    """

    places: Floats
