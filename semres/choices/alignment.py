"""Until semres_book/language/fits.py no longer imports this."""

from semres.choices.trials import LEAST_TRIALS

__all__ = ["LEAST_TRIALS"]
