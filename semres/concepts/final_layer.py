"""Moved. This file goes once nothing imports it."""

from semres.concepts.description import Layer, fit_layer  # noqa: F401
