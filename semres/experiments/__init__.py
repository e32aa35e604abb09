"""One module for each experiment: parameters in, a tidy table out."""

from typing import TYPE_CHECKING

from semres._lazy import lazy_attributes

if TYPE_CHECKING:
    from semres.experiments import toy

__all__ = ["toy"]
__getattr__ = lazy_attributes(__name__, modules=__all__)
