"""Import these from `semres.reports`."""

from semres.reports import Grid, laid_out

__all__ = ["Grid", "laid_out"]
