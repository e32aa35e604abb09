"""Notebook execution, its cache, and the site."""

from pathlib import Path

from semres.paths import PACKAGE

PACKAGES = (PACKAGE, Path(__file__).resolve().parents[1])  # all that a result may depend on
