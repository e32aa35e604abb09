"""The evidence on unseen concepts (§3.2) and on the hierarchy (§3.3) of the second paper."""

import pandas as pd

from semres.scoring.intervals import mean_interval
from semres_book.concepts.new_concepts.hierarchy import LEVELS
from semres_book.concepts.new_concepts.parameters import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

STAND_INS = ["birds on a frozen backbone"]


def areas(species: pd.DataFrame, order: str = "Eq. 3", score: str = "top_one") -> pd.DataFrame:
    """A row for each species, with the area under the ROC curve in a column for each network."""
    rows = species[species.order == order]
    index = ["species", "family", "named_in_imagenet"]
    return rows.pivot_table(score, index, "network").reset_index().rename_axis(columns=None)


def rule_shares(hierarchy: pd.DataFrame, pooling: str = "mean") -> pd.DataFrame:
    """A row for each family and a column for each level: similarity's share of the two errors.

    It is 1 if rules predict exactly, 0 if similarity does, and 1/3 for unrelated concepts.
    """
    rows = hierarchy[hierarchy.pooling == pooling]
    share = rows.similarity_error / (rows.similarity_error + rows.rule_error)
    table = rows.assign(share=share).pivot_table("share", "family", "level")
    return table.reindex(columns=list(LEVELS)).reset_index().rename_axis(columns=None)


def evidence(tables: dict[str, pd.DataFrame], parameters: Parameters) -> dict[str, Evidence]:
    """From the tables `species` and `hierarchy`."""
    return {
        "unseen-concepts": _unseen(tables["species"], parameters),
        "hierarchy": _hierarchy(tables["hierarchy"], parameters),
    }


def _unseen(species: pd.DataFrame, parameters: Parameters) -> Evidence:
    def measures(table: pd.DataFrame) -> Measures:
        advantage = table.pretrained - table.untrained
        return {"area": mean_interval(table.pretrained), "advantage": mean_interval(advantage)}

    every, new = areas(species), species[~species.named_in_imagenet]
    main = every[~every.named_in_imagenet]
    variants = leaving_one_out(main, "family", measures)
    variants["with all species"] = measures(every)
    if len(main):
        variants["under Eq. 2"] = measures(areas(new, order="Eq. 2"))
        variants["with the top five attributes"] = measures(areas(new, score="top_five"))
    return Evidence.of(
        f"A fresh photograph of the species excites its top attribute more than another bird does with "
        f"probability {mean_interval(main.pretrained):.2f}; chance is 0.5, and an untrained network gives "
        f"{mean_interval(main.untrained):.2f}. {len(every) - len(main)} species that ImageNet names are left out.",
        f"{len(main)} species, up to {parameters.birds} photographs each",
        STAND_INS,
        measures(main),
        variants,
    )


def _hierarchy(hierarchy: pd.DataFrame, parameters: Parameters) -> Evidence:
    def measures(shares: pd.DataFrame) -> Measures:
        return {"shift": mean_interval(shares.species - shares.families)}

    shares = rule_shares(hierarchy)
    variants = leaving_one_out(shares, "family", measures)
    variants["with peak activations"] = measures(rule_shares(hierarchy, "peak"))
    return Evidence.of(
        f"On a scale where 0 is all similarity, 1 all rule and 1/3 no structure, families score "
        f"{shares.families.mean():.2f} and species {shares.species.mean():.2f}: a shift of {measures(shares)['shift']}.",
        f"{len(shares)} families, {parameters.draws} draws of each",
        STAND_INS,
        measures(shares),
        variants,
    )


def introduction(tables: dict[str, pd.DataFrame], parameters: Parameters) -> str:
    """The scale and the stand-ins, as the chapter opens with them."""
    return (
        f"**Scale:** {tables['species'].species.nunique()} species, with up to {parameters.birds} "
        f"photographs each. **Stand-ins:** {STAND_INS[0]}, for the paper's everyday concepts."
    )
