"""Plots of calls: how often they are right, how sure they are, and why they were made."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..tl._validation import Validation
from ._style import axes, legend, look, name_ticks


def confusion(result: Validation, *, ax: Axes | None = None) -> Axes:
    """Draw the confusion matrix of `tl.cross_validate`, shaded by the share of each true class."""
    counts = result.confusion
    side = 2.5 + 0.3 * len(counts)
    ax = axes(ax, "Called as", "True class", (side + 1, side))
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(shares), strict=True):
        ink = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, counts.iat[row, column], ha="center", va="center", color=ink, size=9)
    name_ticks(ax.xaxis, counts.columns, slanted=True)
    name_ticks(ax.yaxis, counts.index)
    ax.figure.colorbar(image, ax=ax, label="Share of the true class", shrink=0.7)
    return ax


def reliability(result: Validation, *, ax: Axes | None = None) -> Axes:
    """Draw how often held-out calls were right against the probability that they were given."""
    table = result.reliability
    ax = axes(ax, "Probability of the call", "Share of calls that were right", (4.5, 4.5))
    ax.axline((0, 0), slope=1, color="grey", linewidth=1)
    ax.plot(table["probability"], table["accuracy"], clip_on=False, **look(0))
    for row in table.itertuples():
        ax.annotate(
            f"{row.n_calls}",
            (row.probability, row.accuracy),
            (4, -12),
            textcoords="offset points",
            size=8,
        )
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return ax


def pairs(result: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the gene pairs of `SEDClassifier.explain` or `explain_class`."""
    result = result.drop_duplicates(["class", "above", "below"])
    ax = axes(
        ax, "Training samples with this order (%)", "Gene pair", (8, 1.5 + 0.25 * len(result))
    )
    rows, one_class = np.arange(len(result)), result["class"].nunique() == 1
    ax.hlines(rows, 100 * result["in_rest"], 100 * result["in_class"], color="lightgrey", zorder=0)
    own = ax.scatter(100 * result["in_class"], rows, clip_on=False, **look(1))
    rest = ax.scatter(100 * result["in_rest"], rows, clip_on=False, **look(0))
    names = result["above"].astype(str) + " > " + result["below"].astype(str)
    name_ticks(ax.yaxis, names if one_class else result["class"].astype(str) + ": " + names)
    ax.set(xlim=(-3, 103), ylim=(len(result) - 0.5, -0.5))
    legend(ax, {result["class"].iloc[0] if one_class else "the class": own, "the rest": rest})
    return ax
