"""Figures of the toy network."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semres import theory
from semres.experiments.toy import analysis
from semres.experiments.toy.network import true_distance
from semres.experiments.toy.runs import Runs
from semres.plots import sliders
from semres.plots.theme import COLOUR, GREY, panels, plane, shades, shared_legend
from semres.plots.theory import MASSES, Drawn


def trajectories(runs: Mapping[str, Runs]) -> Drawn:
    """Figures 4b and 8: one panel of training paths for each named set of runs."""
    figure, grid = panels(
        len(runs), height=4 if len(runs) < 3 else 3.5, sharex=True, sharey=True, squeeze=False
    )
    for axes, (name, one) in zip(grid.flat, runs.items(), strict=True):
        _paths(axes, one)
        plane(axes, name).label_outer()
    shared_legend(figure, 3)
    return figure, pd.concat(
        analysis.mean_paths(one).assign(panel=name) for name, one in runs.items()
    )


def _paths(axes: Axes, runs: Runs) -> None:
    step, linear = theory.step(MASSES), theory.linear(MASSES)
    noisy = theory.step(MASSES, noise=min(analysis.noise_prediction(runs)["Δ"], 1))
    axes.plot(step.p_s, step.p_i, color=COLOUR["step"], lw=1, label="Theorem 1")
    axes.plot(
        noisy.p_s, noisy.p_i, color=COLOUR["step"], lw=1, ls="--", label="Theorem 2, estimated Δ"
    )
    axes.plot(linear.p_s, linear.p_i, color=COLOUR["linear"], lw=1, label="Proposition 1")
    for (loss, _), path in runs.scores.groupby(["loss", "seed"]):
        axes.plot(path.p_s, path.p_i, color=COLOUR[loss], lw=0.5, alpha=0.3)
    for loss, path in analysis.mean_paths(runs).groupby("loss", sort=False):
        axes.plot(path.p_s, path.p_i, "o-", color=COLOUR[loss], markevery=[-1], ms=6, label=loss)


def kernels(runs: Runs, epochs: Sequence[int]) -> Drawn:
    """Figure 4b's insets: the average learned kernel at several epochs."""
    figure, grid = panels(2, height=3.1, sharey=True)
    tables = []
    for axes, loss in zip(grid, ("reconstruction", "circle"), strict=True):
        for colour, epoch in zip(shades(len(epochs)), epochs, strict=True):
            kernel = analysis.circular_kernel(runs.similarity(loss, epoch))
            axes.plot(kernel.offset, kernel.similarity, color=colour, label=f"epoch {epoch}")
            tables.append(kernel.assign(loss=loss, epoch=epoch))
        axes.set(title=loss, xlabel="offset along the circle", ylabel="relative similarity")
        axes.label_outer()
    shared_legend(figure, 5)
    return figure, pd.concat(tables)


def matrices(runs: Runs, epochs: Sequence[int]) -> Drawn:
    """Figure 7: the true distances, then the first seed's similarities as it learns."""
    figure, grid = panels(1 + len(epochs), 2, height=1.8, sharex=True, sharey=True)
    tables = []
    for row, loss in zip(grid, ("circle", "segment"), strict=True):
        shown = [("distance", true_distance(loss))]
        shown += [(f"epoch {epoch}", runs.similarity(loss, epoch)[0]) for epoch in epochs]
        for axes, (name, matrix) in zip(row, shown, strict=True):
            image = axes.imshow(matrix / matrix.max(), vmin=0, vmax=1)
            axes.set(title=name, xlabel="item", ylabel=f"{loss}: probe")
            axes.label_outer()
            tables.append(
                pd.DataFrame(matrix)
                .rename_axis("probe")
                .reset_index()
                .assign(loss=loss, panel=name)
            )
    figure.colorbar(image, ax=grid, shrink=0.7, label="share of the largest")
    return figure, pd.concat(tables)


def replay(runs: Runs) -> sliders.Sliders:
    """A slider over the epochs of the real runs: the kernels, and the paths so far."""
    paths, linear = analysis.mean_paths(runs), theory.linear(MASSES)
    last = int(paths.epoch.max())
    epochs = np.unique(np.linspace(0, last, 51).round().astype(int)).tolist()

    def draw(epoch: int) -> tuple[list[sliders.Trace], str]:
        traces = [sliders.trace(linear.p_s, linear.p_i, GREY, "Proposition 1", panel=1)]
        readout = []
        for loss, path in paths[paths.epoch <= epoch].groupby("loss", sort=False):
            now, colour = path.iloc[-1], COLOUR[loss]
            traces += [sliders.trace(p.p_s, p.p_i, colour, panel=1) for p in (path, now)]
            readout.append(f"{loss} ({now.p_s:.3f}, {now.p_i:.3f})")
            if loss != "segment":
                kernel = analysis.circular_kernel(runs.similarity(loss, epoch))
                traces.append(sliders.trace(kernel.offset, kernel.similarity, colour, loss))
        return traces, "; ".join(readout)

    layout = [
        sliders.Panel(
            ("offset along the circle", "relative similarity"), (-0.5, 0.5), (-0.03, 1.03)
        ),
        sliders.Panel(sliders.PLANE, (0.47, 0.85), (0.5, 1.01)),
    ]
    description = "The learned kernel and the scores, epoch by epoch."
    return sliders.sliders(description, {"epoch": epochs}, [len(epochs) - 1], layout, draw)
