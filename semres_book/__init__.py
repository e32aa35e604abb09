"""What only the book needs: a folder for each family of chapters, and the code that publishes them."""

import lazy_loader

# `Chapter` imports IPython and Matplotlib, which the commands do without.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
