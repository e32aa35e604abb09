"""Generalization (p_S) against identification (p_I), for any representation.

`__init__.pyi` lists the public names. Each is imported on first use, so importing this package
loads no torch, SymPy or Matplotlib.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("differentiable")  # it needs torch, and `import *` must work without
