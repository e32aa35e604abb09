"""Moved. This file goes once nothing imports it."""

from semres.concepts.orders import held_out  # noqa: F401
from semres.concepts.pixels import THUMBNAIL, duplicate_groups  # noqa: F401
