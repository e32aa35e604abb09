"""Moved. This file goes once nothing imports it."""

from semres.models.subjects import PREFIX, Simulated  # noqa: F401
