"""How many attributes describe a visual concept: the methods of Shi et al. (2023).

Concepts are always in the sorted order of their labels, as `numpy.unique` gives it.
`__init__.pyi` lists the public names.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
