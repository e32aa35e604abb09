"""The questions about years of birth that both language tasks ask (A.8.3)."""

from collections.abc import Sequence

import numpy as np

from semres.models.subjects.questions import Question

SYSTEM = "You are a useful chatbot assistant."
# The first 41 are the paper's. It does not print its longer list, so the rest are ours.
NAMES = """
Alice Bob Charlie David Eve Frank Grace Heidi Ivan Judy Karl Liam Mallory Nina Oscar Peggy Quentin
Rupert Sybil Trent Uma Victor Walter Xander Yvonne Zach Abigail Benjamin Catherine Daniel Elena
Frederick Gabriella Henry Isabella Jack Katherine Lucas Mia Nathan Olivia
Aaron Adam Agnes Albert Alex Amanda Amy Andrew Angela Anna Anthony Arthur Barbara Beatrice Bernard
Betty Brenda Brian Bruce Carl Carlos Carol Cecilia Charles Chloe Clara Colin Craig Cynthia Danielle
Deborah Dennis Diana Donald Doris Dorothy Douglas Edgar Edith Edward Eleanor Emily Emma Eric Ernest
Esther Ethan Felix Fiona Florence Gary George Gerald Gloria Gordon Gregory Hannah Harold Harriet
Hector Helen Howard Hugo Ian Ida Ingrid Irene Isaac Jacob James Jane Janet Jason Jennifer Jessica
Joan John Joseph Joyce Julia Justin Karen Keith Kenneth Kevin Laura Lawrence Leo Leonard Lily Linda
Louis Lucy Luke Lydia Marcus Margaret Maria Martha Martin Mary Matthew Megan Michael Miriam Monica
Nancy Naomi Neil Nicholas Noah Nora Norman Oliver Omar Owen Pamela Patrick Paul Peter Philip Rachel
Ralph Raymond Rebecca Richard Rita Robert Roger Rosa Roy Ruth Samuel Sandra Sarah Scott Sharon Simon
Sofia Stanley Stella Stephen Susan Sylvia Teresa Thomas Timothy Tina Ursula Valerie Vera Vincent
Violet Vivian Wendy Wesley William Yusuf Zoe
""".split()  # noqa: SIM905
PAPERS_NAMES = NAMES[:41]


def question(
    names: Sequence[str], years: Sequence[int], probe: int, identify: bool = False
) -> Question:
    """The paper's prompt.

    >>> question(["Eve", "Bob"], [1500, 1600], 1520).text
    'Eve was born in 1500. Bob was born in 1600. Who was born closest to 1520? Answer with a single name.'
    """
    told = " ".join(f"{name} was born in {year}." for name, year in zip(names, years, strict=True))
    text = f"{told} Who was born {'in' if identify else 'closest to'} {probe}? Answer with a single name."
    return Question(
        text, tuple(map(str, names)), np.abs(np.array(years) - probe).astype(float), SYSTEM
    )
