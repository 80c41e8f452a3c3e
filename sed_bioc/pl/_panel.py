"""Plots of a panel."""

import numpy as np
from matplotlib.axes import Axes

from .._core.gate import ExpressionLike
from .._core.labels import LabelsLike
from ..panel._classifier import PanelClassifier
from ..tl._choose_panel_size import PanelSize
from ._style import axes, legend, look, name_ticks


def panel_genes(
    model: PanelClassifier,
    adata: ExpressionLike,
    label: LabelsLike,
    *,
    layer: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each panel gene's mean in each class, against its mean over the classes.

    Samples are first centred on the panel's reference genes, or on all of its genes.
    """
    (study, values), table = model._measure(adata, label, layer, False), model.panel_
    is_reference = ~np.isin(model.genes_, table.index[table["role"] == "signature"])
    values = values - values[:, is_reference if is_reference.any() else slice(None)].mean(
        axis=1, keepdims=True
    )
    means = np.array(
        [values[study.codes == code].mean(axis=0) for code in range(len(study.classes))]
    )
    means -= means.mean(axis=0)

    size = (3.5 + 0.35 * len(means), max(4, 2 + 0.18 * len(model.genes_)))
    ax, reach = axes(ax, "Class", "Gene", size), np.abs(means).max()
    image = ax.imshow(means.T, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
    name_ticks(ax.xaxis, study.classes, slanted=True)
    marks = np.where(is_reference, " (reference)", "")
    name_ticks(ax.yaxis, (f"{gene}{mark}" for gene, mark in zip(model.genes_, marks, strict=True)))
    ax.figure.colorbar(image, ax=ax, label="Class mean, centred (log2)", shrink=min(1, 4 / size[1]))
    return ax


def panel_size(result: PanelSize, *, ax: Axes | None = None) -> Axes:
    """Draw accuracy against the sizes of `tl.choose_panel_size`, with the nested estimate."""
    ax = axes(ax, "Genes on the panel", "Cross-validated accuracy (%)", (7, 4))
    grid = result.grid.assign(total=result.grid["n_signature"] + result.grid["n_reference"])
    by_reference = result.model.method not in ("zero_sum", "standard", "housekeeping")
    names = (
        grid["n_reference"].astype(str) + " reference"
        if by_reference
        else ["each size"] * len(grid)
    )
    series = {}
    for number, (name, rows) in enumerate(grid.groupby(np.asarray(names), sort=False)):
        (series[name],) = ax.plot(
            rows["total"], 100 * rows["accuracy"], markersize=4, **look(number)
        )
    series["nested estimate"] = ax.axhline(
        100 * result.validation.accuracy, color="grey", linestyle="--"
    )
    legend(ax, series)
    return ax
