"""Options that several commands share, so that the same thing has the same name everywhere."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

import sed_bioc as sb

from .._core.errors import InputError, listing
from ._output import note

if TYPE_CHECKING:
    from anndata import AnnData

    from .._core.classifier import ExpressionClassifier

Out = Annotated[Path | None, Parameter(help="Write the result here: .csv, .tsv or .h5ad.")]
Seed = Annotated[int, Parameter(help="The seed of all random choices.")]
Groups = Annotated[
    str | None, Parameter(help="The column, such as the patient, that keeps samples together.")
]


@Parameter(name="*", group=Group("Labels", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Labels:
    """Where the classes are.

    Parameters
    ----------
    labels
        A CLS file, or a sample sheet with a column of sample names.
    label
        The column that holds the classes, if it is not called label or class.
    """

    labels: Path | None = None
    label: str | None = None


@Parameter(name="*", group=Group("Reading", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the data.

    Parameters
    ----------
    samples_in
        Where a table has its samples. By default the labels tell, or else they are in columns.
    id_column
        A table's column of ids, if it is not the first.
    decimal
        The decimal mark, if the numbers leave it open.
    sheet
        The sheet of a workbook, if it is not the first.
    encoding
        The encoding of text files.
    layer
        The layer of an h5ad file to use in place of X, or raw for its .raw.
    drop_missing
        Drop genes that lack a value in any sample.
    collapse
        Merge the rows of a gene that occurs more than once.
    """

    samples_in: Literal["rows", "columns"] | None = None
    id_column: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    layer: str | None = None
    drop_missing: bool = False
    collapse: Literal["mean", "sum", "max"] | None = None

    def load(self, path: Path | None, labels: Labels | None = None) -> AnnData:
        """Read a file, or the bundled study. With `labels`, the classes are in `obs["label"]`."""
        source = labels or Labels()
        if path is None:
            if source.labels is not None:
                raise InputError("--labels needs a data file to go with it.")
            adata = sb.datasets.chiaretti_leukemia()
        else:
            adata = sb.read(
                path,
                source.labels,
                label_column=source.label,
                samples_in=self.samples_in,
                id_column=self.id_column,
                decimal=self.decimal,
                sheet=self.sheet,
                encoding=self.encoding,
            )
        name = path or "the bundled leukemia study (Chiaretti et al. 2004)"
        note(f"Read {adata.n_obs:,} samples × {adata.n_vars:,} genes from {name}")
        if labels is not None:
            if (source.label or "label") not in adata.obs:
                raise InputError(
                    "Found no labels. Give a file with --labels, and name its column with "
                    f"--label. Columns found: {listing(adata.obs, 20)}."
                )
            adata.obs["label"] = adata.obs[source.label or "label"]
        return self._prepared(adata)

    def _prepared(self, adata: AnnData) -> AnnData:
        if self.layer == "raw" and adata.raw is not None and "raw" not in adata.layers:
            adata = adata.raw.to_adata()
        if self.collapse:
            adata = sb.pp.collapse_genes(adata, how=self.collapse)
        if self.drop_missing:
            n_before, adata = adata.n_vars, sb.pp.drop_missing_genes(adata, layer=self.layer)
            note(f"Dropped {n_before - adata.n_vars:,} genes with missing values")
        return adata


@Parameter(name="*", group=Group("Model", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Model:
    """Which classifier to use.

    Parameters
    ----------
    model
        The SED paper's nearest neighbour or naive Bayes.
    min_variance
        The paper's filter: keep the gene pairs that vary this much across the classes.
    """

    model: Literal["neighbors", "naive-bayes"] = "neighbors"
    min_variance: float = 0.0

    def build(self) -> ExpressionClassifier:
        """Return the estimator."""
        return (sb.SEDNeighbors if self.model == "neighbors" else sb.SEDNaiveBayes)(
            self.min_variance
        )
