"""The book's experiments: a folder for each notebook, and folders for what several share."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["toy"])
