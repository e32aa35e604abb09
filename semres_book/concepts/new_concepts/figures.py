"""The figures of the chapter."""

import pandas as pd

from semres.plots.theme import BLACK, BLUE, GREY, VERMILION, Drawn, panels, shared_legend
from semres_book.concepts.new_concepts.hierarchy import LEVELS


def top_attributes(areas: pd.DataFrame) -> Drawn:
    """Each species' top attribute in the pretrained network against that in the untrained one."""
    figure, axes = panels(height=3.9)
    for named, colour, label in (
        (False, BLUE, "not named in ImageNet"),
        (True, GREY, "named in it"),
    ):
        rows = areas[areas.named_in_imagenet == named]
        axes.plot(rows.untrained, rows.pretrained, "o", color=colour, label=label)
    axes.axline((0.5, 0.5), slope=1, color=BLACK, lw=1, ls=":", label="equally good")
    axes.set(xlabel="area under the ROC curve, untrained", ylabel="area, pretrained")
    shared_legend(figure)
    return figure, areas.rename(
        columns={name: f"roc_area_{name}" for name in ("pretrained", "untrained")}
    )


def levels(shares: pd.DataFrame) -> Drawn:
    """The rule score of each family, among other families and within itself."""
    figure, axes = panels(height=1.4 + 0.23 * len(shares))
    labels = ("the family among families", "its species among each other")
    for level, colour, label in zip(LEVELS, (BLUE, VERMILION), labels, strict=True):
        axes.plot(shares[level], range(len(shares)), "o", color=colour, ms=6, label=label)
    axes.axvline(1 / 3, color=BLACK, lw=1, ls=":", label="no structure")
    axes.set_yticks(range(len(shares)), shares.family, parse_math=False)
    axes.set(xlabel="rule score: 0 is all similarity, 1 all rule")
    axes.invert_yaxis()
    shared_legend(figure)
    return figure, shares.rename(columns={level: f"rule_score_among_{level}" for level in LEVELS})
