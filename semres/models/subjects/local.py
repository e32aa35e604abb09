"""Moved. This file goes once nothing imports it."""

from semres.models.local import Local  # noqa: F401
