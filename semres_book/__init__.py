"""What only the book needs: a folder for each family of chapters, and the code that publishes them."""

from pathlib import Path
from typing import TYPE_CHECKING

import lazy_loader

from semres.paths import PACKAGE

PACKAGES = (PACKAGE, Path(__file__).resolve().parent)  # all the code that a result may depend on

if TYPE_CHECKING:
    from semres_book.publishing.chapter import Chapter as Chapter
else:  # it imports IPython and Matplotlib, which the commands do without
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"publishing.chapter": ["Chapter"]}
    )
