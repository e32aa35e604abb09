"""Puts the `semres` package into the distributions of semres-core."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludePackage(BuildHookInterface):
    """The package is in the folder above in a clone, and in this one in an unpacked sdist."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        package = here / "semres" if (here / "semres").is_dir() else here.parent / "semres"
        build_data["force_include"][str(package)] = "semres"
