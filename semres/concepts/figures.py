"""Moved. This file goes once nothing imports it."""

from semres.concepts.report import ORDER_COLOURS, accuracy_by_k, roa_matrix  # noqa: F401
