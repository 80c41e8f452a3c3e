"""The input gate: whatever a user passes becomes a matrix with names."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from anndata import AnnData, Raw
from scipy import sparse
from sklearn.utils import check_array

from .errors import InputError, listing
from .names import check_genes, check_samples
from .parallel import blocks
from .scaling import refuse_scaled

ExpressionLike = Any
"""An AnnData, a DataFrame, an array or a sparse matrix, with samples in rows."""

MAX_GENES = 1_000_000
MAX_DENSE_VALUES = 500_000_000
BLOCK_VALUES = 2**23
"""How many stored values of a large input are in memory at a time."""


@dataclass(frozen=True)
class Expression:
    """Samples × genes. `values` may be on disk or in Dask until `load` is called."""

    values: Any
    genes: pd.Index | None
    samples: pd.Index
    obs: pd.DataFrame | None = None

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return int(self.values.shape[0])

    @property
    def n_genes(self) -> int:
        """The number of columns."""
        return int(self.values.shape[1])

    @property
    def gene_ids(self) -> pd.Index:
        """The gene names, or the column numbers where there are none."""
        return pd.RangeIndex(self.n_genes) if self.genes is None else self.genes

    @property
    def is_dask(self) -> bool:
        """Whether the values are a Dask array."""
        return hasattr(self.values, "dask")

    @property
    def is_in_memory(self) -> bool:
        """Whether the values are neither on disk nor in Dask."""
        return isinstance(self.values, np.ndarray) or sparse.issparse(self.values)

    def take_samples(self, rows: slice | np.ndarray) -> Self:
        """Keep some rows."""
        obs = None if self.obs is None else self.obs.iloc[rows]
        return replace(self, values=self.values[rows], samples=self.samples[rows], obs=obs)

    def take_genes(self, columns: np.ndarray) -> Self:
        """Keep some columns, in the given order."""
        if np.array_equal(columns, np.arange(self.n_genes)):
            return self
        data = self if self.is_in_memory else self.in_memory()
        genes = None if self.genes is None else self.genes[columns]
        return replace(data, values=data.values[:, columns], genes=genes)

    def row_blocks(self) -> list[slice]:
        """Cut the rows into blocks that fit in memory with ease."""
        per_row = self.n_genes
        if sparse.issparse(self.values):
            per_row = self.values.nnz // self.n_samples + 1
        return blocks(self.n_samples, BLOCK_VALUES // per_row)

    def in_memory(self) -> Self:
        """Return the values as an array or a CSR matrix, at their own precision."""
        values = self.values
        if not self.is_in_memory:
            if not hasattr(getattr(values, "_meta", values), "format"):  # It is not sparse.
                self._check_size(4 * MAX_DENSE_VALUES)
            values = values.compute() if self.is_dask else values[:]
        return replace(self, values=_canonical(values))

    def load(self) -> Self:
        """Return `in_memory`, after making sure that every value can be compared."""
        data = self.in_memory()
        stored = data.values.data if sparse.issparse(data.values) else data.values
        if stored.dtype.kind == "f" and not np.isfinite(stored).all():
            raise InputError(data._describe_gaps())
        return data

    def dense(self, *, gaps_allowed: bool = False) -> np.ndarray:
        """Return the values as a float64 array."""
        self._check_size(MAX_DENSE_VALUES)
        values = (self.in_memory() if gaps_allowed else self.load()).values
        return np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)

    def column(self, key: object, role: str) -> Any:
        """Return one value per sample, from the name of an `obs` column or from the values."""
        if isinstance(key, str):
            if self.obs is None:
                raise InputError(f"{role}={key!r} names a column of obs, so it needs an AnnData.")
            if key not in self.obs:
                raise InputError(
                    f"There is no sample annotation {key!r} for the {role}. "
                    f"There are: {listing(self.obs.columns, 20)}."
                )
            return self.obs[key]
        if isinstance(key, pd.Series) and self._is_named_by(key.index):
            return key.loc[self.samples]
        return key

    def _check_size(self, limit: int) -> None:
        if self.n_samples * self.n_genes > limit:
            raise InputError(
                f"This would hold {self.n_samples:,} samples × {self.n_genes:,} genes in memory, "
                f"and the limit is {limit:,} values. Use fewer samples or genes."
            )

    def _is_named_by(self, index: pd.Index) -> bool:
        if isinstance(self.samples, pd.RangeIndex) or index.equals(self.samples):
            return False
        known = self.samples.isin(index)
        if known.any() and not known.all() and not pd.api.types.is_integer_dtype(index):
            raise InputError(f"The Series has no entry for {listing(self.samples[~known])}.")
        return bool(known.all()) and index.is_unique

    def _describe_gaps(self) -> str:
        if sparse.issparse(self.values):
            entries = self.values.tocoo()
            bad = ~np.isfinite(entries.data)
            rows, columns = entries.row[bad], entries.col[bad]
        else:
            rows, columns = np.nonzero(~np.isfinite(self.values))
        return (
            f"{len(rows):,} value(s) in {len(np.unique(columns)):,} gene(s) are missing (NaN) or "
            f"infinite, the first in sample {listing([self.samples[rows[0]]])}, gene "
            f"{listing([self.gene_ids[columns[0]]])}. Drop those genes with "
            "sb.pp.drop_missing_genes, or --drop-missing at the command line."
        )


def as_expression(
    X: ExpressionLike, layer: str | None = None, *, use_raw: bool = False, min_genes: int = 1
) -> Expression:
    """Pick the matrix, and check its shape and names. `Expression.load` checks the values."""
    if isinstance(X, Expression):
        data = X
    elif isinstance(X, AnnData | Raw):
        data = _from_anndata(X, layer, use_raw)
    elif layer is not None or use_raw:
        raise InputError(f"layer= and use_raw= need an AnnData, not a {type(X).__name__}.")
    elif isinstance(X, pd.DataFrame):
        data = _from_frame(X)
    else:
        values = X if hasattr(X, "dask") else _numeric(X)
        data = Expression(values, None, pd.RangeIndex(values.shape[0]))
    if data.n_samples == 0:
        raise InputError("The data has no samples.")
    if not min_genes <= data.n_genes <= MAX_GENES:
        raise InputError(
            f"The data has {data.n_genes:,} feature(s), and from {min_genes} to {MAX_GENES:,} "
            "genes are needed. Samples go in rows, genes in columns."
        )
    return data


def pick_matrix(adata: AnnData, layer: str | None) -> Any:
    """Return `X` or a layer."""
    if layer is not None and layer not in adata.layers:
        raise InputError(f"There is no layer {layer!r}. There are: {listing(adata.layers)}.")
    values = adata.X if layer is None else adata.layers[layer]
    if values is None:
        raise InputError(f"The AnnData has no X. Choose with layer= from: {listing(adata.layers)}.")
    return values


def _from_anndata(adata: AnnData | Raw, layer: str | None, use_raw: bool) -> Expression:
    source = adata
    if use_raw and isinstance(adata, AnnData):
        if layer is not None:
            raise InputError("Give layer= or use_raw=True, not both.")
        if adata.raw is None:
            raise InputError("use_raw=True, but the AnnData has no .raw.")
        source = adata.raw
    values = source.X if isinstance(source, Raw) else pick_matrix(source, layer)
    return annotated(
        values, adata.obs_names, _table(source.var), _table(getattr(adata, "obs", None))
    )


def annotated(
    values: Any, samples: pd.Index, var: pd.DataFrame, obs: pd.DataFrame | None
) -> Expression:
    """Check the parts of an AnnData."""
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    data = Expression(values, check_genes(var.index), check_samples(samples), obs)
    if data.n_samples:
        # Data on disk or in Dask is read by rows, so there the first rows have to tell.
        seen = data if data.is_in_memory else data.take_samples(slice(100)).in_memory()
        refuse_scaled(seen.values, var)
    return data


def _table(annotations: Any) -> Any:
    return annotations.to_memory() if hasattr(annotations, "to_memory") else annotations


def _from_frame(frame: pd.DataFrame) -> Expression:
    numeric = {kind for kind in set(frame.dtypes) if pd.api.types.is_numeric_dtype(kind)}
    if len(numeric) < frame.dtypes.nunique():
        frame = frame.infer_objects()
        if len(text := frame.select_dtypes(exclude=["number", "bool"]).columns):
            raise InputError(f"Columns {listing(text)} do not hold numbers. Pass the genes alone.")
    if any(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in numeric):
        values = frame.sparse.to_coo()
    elif all(isinstance(kind, np.dtype) for kind in numeric):
        values = frame.to_numpy()
    else:
        values = frame.to_numpy(float, na_value=np.nan)
    genes = None if isinstance(frame.columns, pd.RangeIndex) else check_genes(frame.columns)
    return Expression(_numeric(values), genes, check_samples(frame.index))


def _numeric(values: Any) -> Any:
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    if isinstance(values, np.matrix):
        values = np.asarray(values)
    return _canonical(check_array(values, accept_sparse="csr", ensure_all_finite=False))


def _canonical(values: Any) -> Any:
    if values.dtype.kind not in "biuf":
        raise InputError(f"Expression values must be real numbers, not {values.dtype}.")
    if not sparse.issparse(values):
        return np.asarray(values)
    values = sparse.csr_array(values)
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values
