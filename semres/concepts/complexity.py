"""Moved. This file goes once nothing imports it."""

from semres.concepts.pixels import visual_complexity  # noqa: F401
