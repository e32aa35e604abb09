"""The evidence on description length against generalization (§3.2), and on convergence (E.1)."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from semres.concepts.orders import is_usable
from semres.labels import as_markdown
from semres.scoring.intervals import UNKNOWN, Estimate, mean_interval
from semres_book.concepts.analysis import partial_correlation
from semres_book.concepts.generalization import DOMAINS, KINDS
from semres_book.concepts.rules_and_similarity_evidence import PAPERS_R
from semres_book.experiment import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

PARTS = {"similarity": list(KINDS), "rules": list(DOMAINS)}  # each test is the mean of two
STAND_INS = [
    "small ResNets on small image sets",
    "Peterson's ratings and rendered objects for the paper's tests",
]
_CLAIMS = {"similarity-falls": "similarity", "rules-rise": "rules"}


def with_tests(table: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `similarity` and `rules`, and a `name` for each network."""
    names = table.set + " " + table.network.map("{:g}".format)
    return table.assign(
        name=names, **{test: table[parts].mean(axis=1) for test, parts in PARTS.items()}
    )


def power(r: float, networks: int, held: int) -> float:
    """The chance that `relation`'s interval excludes 0, if the truth is r and `held` terms are fixed."""
    freedom = max(networks - held - 3, 0)
    return float(ndtr(np.arctanh(abs(r)) * np.sqrt(freedom) - ndtri(0.975)))


def relation(
    networks: pd.DataFrame, test: str, length: str = "log_length", hold_accuracy: bool = True
) -> Estimate:
    """The correlation of a test with length, within the domains, and by default at equal accuracy."""
    held = pd.get_dummies(networks.set).to_numpy(float)
    if hold_accuracy:
        held = np.hstack([held, held * networks[["accuracy"]].to_numpy()])
    return partial_correlation(networks[length], networks[test], held)


def relations(networks: pd.DataFrame, test: str) -> dict[str, Estimate]:
    """The other reasonable ways to take `relation`."""
    ranks = (
        networks.groupby("set")[["log_length", "accuracy", test]].rank().assign(set=networks.set)
    )
    return {
        "with accuracy left free": relation(networks, test, hold_accuracy=False),
        "by ranks": relation(ranks, test),
        "under Eq. 2": relation(networks, test, "log_length_eq_2"),
        "by area": relation(networks, test, "log_area"),
    } | {f"in the test “{part}” alone": relation(networks, part) for part in PARTS[test]}


def drifts(steady: pd.DataFrame, start: float = 1 / 2) -> dict[tuple[str, str], Estimate]:
    """For each set and test, the change along each network's line from a share `start` of training to its end."""
    late = steady[steady.epoch >= start * steady.epoch.max()]
    span = np.ptp(late.epoch)
    return {
        (str(name), test): mean_interval(
            [span * np.polyfit(one.epoch, one[test], 1)[0] for _, one in rows.groupby("network")]
        )
        if span
        else UNKNOWN
        for name, rows in late.groupby("set", sort=False)
        for test in PARTS
    }


def evidence(tables: dict[str, pd.DataFrame], parameters: Parameters) -> dict[str, Evidence]:
    """From the tables `networks` and `steady`."""
    converges = on_convergence(tables["steady"], parameters)
    return on_length(tables["networks"]) | {"converges": converges}


def on_length(networks: pd.DataFrame) -> dict[str, Evidence]:
    """Each test against description length. Networks near chance are left out."""
    return {key: _on_one_test(with_tests(networks), test) for key, test in _CLAIMS.items()}


def _on_one_test(networks: pd.DataFrame, test: str) -> Evidence:
    usable = networks[is_usable(networks.accuracy, networks.classes)]
    variants = leaving_one_out(
        usable.assign(network=usable.name),
        "network",
        lambda rows: {"partial": relation(rows, test)},
    )
    variants |= {name: {"partial": r} for name, r in relations(usable, test).items()}
    each = "; ".join(
        f"{as_markdown(name)}, {relation(rows, test):.2f}" for name, rows in usable.groupby("set")
    )
    found = (
        f"Over {len(usable)} networks, $r$ = {relation(usable, test):.2f} ({each}). "
        f"The paper has {PAPERS_R[test]:.2f}, between data sets."
    )
    if weak := len(networks) - len(usable):
        found += f" {weak} networks are left out as near chance."
    scale = f"{len(networks)} networks in {networks.set.nunique()} domains"
    return Evidence.of(found, scale, STAND_INS, {"partial": relation(usable, test)}, variants)


def on_convergence(steady: pd.DataFrame, parameters: Parameters) -> Evidence:
    """The largest drift that the intervals allow, and the largest that they demand."""
    steady = with_tests(steady)

    def measures(rows: pd.DataFrame, start: float = 1 / 2) -> Measures:
        ends = np.array([[one.low, one.high] for one in drifts(rows, start).values()])
        late = rows[rows.epoch >= start * rows.epoch.max()]
        at_start = late[late.epoch == late.epoch.min()]
        return {
            "possible_drift": np.abs(ends).max(),
            "sure_drift": np.max([ends[:, 0], -ends[:, 1]]).clip(0),
            "training_accuracy": at_start.groupby("set").training_accuracy.mean().min(),
        }

    main = measures(steady)
    variants = leaving_one_out(steady.assign(network=steady.name), "network", measures)
    variants["over the last third of training"] = measures(steady, 2 / 3)
    changes = "; ".join(
        f"{as_markdown(name)}, {test}, {change}" for (name, test), change in drifts(steady).items()
    )
    return Evidence.of(
        f"The scores change by: {changes}. Halfway, the lowest mean training accuracy of a domain "
        f"was {main['training_accuracy']:.2f}.",
        f"{parameters.steady_networks} networks for each domain, {parameters.steady_epochs} epochs",
        STAND_INS,
        main,
        variants,
    )


def introduction(parameters: Parameters) -> str:
    """The scale and the stand-ins, in a line of prose."""
    return (
        f"**Scale:** in each of {len(parameters.sets)} domains, {parameters.networks} networks along the "
        f"dial and {parameters.steady_networks} at a constant rate. **Stand-ins:** {'; '.join(STAND_INS)}."
    )


def relations_table(networks: pd.DataFrame) -> pd.DataFrame:
    """Every way to take the correlation with length, for the networks that are not near chance."""
    usable = networks[is_usable(networks.accuracy, networks.classes)]
    return pd.DataFrame(
        {"test": test, "correlation with length": way, "r": f"{r:+.2f}"}
        for test in PARTS
        for way, r in (
            {"with accuracy held fixed": relation(usable, test)} | relations(usable, test)
        ).items()
    )
