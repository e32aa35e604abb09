"""Moved. This file goes once nothing imports it."""

from semres.models.subjects import Refusal, Trial, ask, ask_in_batches, open_subject  # noqa: F401
