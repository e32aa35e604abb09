"""A question about images that also knows where in them its probe and its options are."""

from dataclasses import dataclass

from semres.checks import Floats
from semres.models.subjects.questions import Question


@dataclass(frozen=True, kw_only=True)
class Scene(Question):
    """The options are in the first image, and the probe is in the last.

    A place is (x, y), each as a share of the image's side. No language model is told the places.
    """

    probe_place: Floats
    option_places: Floats
