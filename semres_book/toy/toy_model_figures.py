"""Figures of the toy network."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from semres import theory
from semres.experiments.toy import true_distance
from semres.plots import sliders
from semres.plots.theme import COLOUR, GREY, Drawn, panels, plane, shades, shared_legend, wrapped
from semres_book.theorems.figures import MASSES


def trajectories(scores: Mapping[str, pd.DataFrame], noise: list[float]) -> Drawn:
    """Figures 4b and 8: a panel of training paths for each table, with its estimated noise."""
    figure, grid = wrapped(
        len(scores), height=4 if len(scores) < 3 else 3.4, sharex=True, sharey=True
    )
    tables = []
    for axes, (name, table), floor in zip(grid, scores.items(), noise, strict=True):
        for label, curve, colour, line in (
            ("Theorem 1", theory.step(MASSES), COLOUR["step"], "-"),
            (
                "Theorem 2, estimated Δ",
                theory.step(MASSES, noise=min(floor, 1)),
                COLOUR["step"],
                "--",
            ),
            ("Proposition 1", theory.linear(MASSES), COLOUR["linear"], "-"),
        ):
            axes.plot(curve.p_s, curve.p_i, color=colour, ls=line, lw=1, label=label)
        for loss, runs in table.groupby("loss", sort=False):
            for _, path in runs.groupby("seed"):
                axes.plot(path.p_s, path.p_i, color=COLOUR[loss], lw=0.5, alpha=0.3)
            mean = runs.groupby("epoch", as_index=False)[["p_s", "p_i"]].mean()
            axes.plot(
                mean.p_s, mean.p_i, "o-", color=COLOUR[loss], markevery=[-1], ms=6, label=loss
            )
            tables.append(mean.assign(loss=loss, panel=name))
        plane(axes, name)
    shared_legend(figure, 3)
    return figure, pd.concat(tables)


def kernels(learned: pd.DataFrame) -> Drawn:
    """Figure 4b's insets: the average learned kernel at several epochs."""
    last = learned.epoch.max()
    shown = learned[learned.epoch.isin([0, last // 10, last // 4, last // 2, last])]
    table = shown.sort_values("loss", ascending=False, kind="stable")  # reconstruction first
    table = table[["offset", "similarity", "loss", "epoch"]]
    figure, grid = panels(2, height=3.1, sharey=True)
    for axes, (loss, rows) in zip(grid, table.groupby("loss", sort=False), strict=True):
        for colour, (epoch, kernel) in zip(
            shades(rows.epoch.nunique()), rows.groupby("epoch"), strict=True
        ):
            axes.plot(kernel.offset, kernel.similarity, color=colour, label=f"epoch {epoch}")
        axes.set(title=loss, xlabel="offset along the circle", ylabel="relative similarity")
        axes.label_outer()
    shared_legend(figure, 5)
    return figure, table.rename(
        columns={"offset": "offset_along_circle", "similarity": "relative_similarity"}
    )


def matrices(similarities: pd.DataFrame) -> Drawn:
    """Figure 7: for each space, its distances, and the first seed's similarities at some epochs."""
    shown = {loss: {"distance": true_distance(loss)} for loss in ("circle", "segment")}
    for loss, titled in shown.items():
        for epoch, cells in similarities[similarities.loss == loss].groupby("epoch"):
            square = cells.pivot(index="probe", columns="item", values="similarity")
            titled[f"epoch {epoch}"] = square.to_numpy()
    figure, grid = panels(len(shown["circle"]), len(shown), height=1.8, sharex=True, sharey=True)
    tables = []
    for row, (loss, titled) in zip(grid, shown.items(), strict=True):
        for axes, (name, matrix) in zip(row, titled.items(), strict=True):
            image = axes.imshow(matrix / matrix.max(), vmin=0, vmax=1)
            axes.set(title=name, xlabel="item", ylabel=f"{loss}: probe")
            axes.label_outer()
            probe, item = np.indices(matrix.shape).reshape(2, -1)
            quantity = "distance" if name == "distance" else "similarity"
            columns = {"probe": probe, "item": item, quantity: matrix.ravel()}
            tables.append(pd.DataFrame({"loss": loss, "panel": name, **columns}))
    figure.colorbar(image, ax=grid, shrink=0.7, label="share of the largest")
    return figure, pd.concat(tables)


def replay(paths: pd.DataFrame, learned: pd.DataFrame) -> sliders.Sliders:
    """A slider over the epochs, with the `learned` kernels and the mean paths so far."""
    linear, last = theory.linear(MASSES), int(learned.epoch.max())
    epochs = sorted({last * step // 50 for step in range(51)})

    def draw(epoch: int) -> tuple[list[sliders.Trace], str]:
        traces = [sliders.trace(linear.p_s, linear.p_i, GREY, "Proposition 1", panel=1, dash="dot")]
        for loss, kernel in learned[learned.epoch == epoch].groupby("loss", sort=False):
            traces.append(sliders.trace(kernel.offset, kernel.similarity, COLOUR[loss], loss))
        readout = []
        for loss, path in paths[paths.epoch <= epoch].groupby("loss", sort=False):
            now = path.iloc[-1]
            traces += [
                sliders.trace(path.p_s, path.p_i, COLOUR[loss], loss, panel=1),
                sliders.trace(now.p_s, now.p_i, COLOUR[loss], panel=1),
            ]
            readout.append(f"{loss} ({now.p_s:.3f}, {now.p_i:.3f})")
        return traces, f"(generalization, identification): {'; '.join(readout)}"

    layout = [
        sliders.Panel(
            ("offset along the circle", "relative similarity"), (-0.5, 0.5), (-0.03, 1.03)
        ),
        sliders.Panel(sliders.PLANE, (0.47, 0.85), (0.5, 1.01)),
    ]
    description = (
        "Training under each loss, as means over seeds: the kernel learned on the circle, and the "
        "path of the scores so far. A dot marks the scores at the chosen epoch."
    )
    return sliders.sliders(description, {"epoch": epochs}, [0], layout, draw, plays=True)
