"""What only the book needs: a folder for each family of chapters, and the code that publishes them."""

from pathlib import Path

from semres.paths import PACKAGE

PACKAGES = (PACKAGE, Path(__file__).resolve().parent)  # all the code that a result may depend on
