"""Moved. This file goes once nothing imports it."""

from semres.models.questions import Question, Subject, parse  # noqa: F401
