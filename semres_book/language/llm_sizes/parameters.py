"""The parameters of `llm_sizes`. Its notebook's `parameters` cell explains each field."""

from dataclasses import dataclass

from semres_book.language.llm_years.parameters import Design
from semres_book.language.parameters import SetSizes, Subjects


@dataclass(frozen=True)
class Parameters(SetSizes, Design, Subjects):
    """The designs of `llm_years` and of `llm_capacity`, and the subjects who take both."""
