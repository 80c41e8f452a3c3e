"""Recognize data that was scaled gene by gene, which destroys the order within a sample."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .errors import InputError

_MIN_GENES = 10


def refuse_scaled(values: Any, var: pd.DataFrame) -> None:
    """Raise an error if `values` are z-scores of each gene."""
    if values.shape[0] == 0 or values.shape[1] < _MIN_GENES:
        return
    # A few genes tell. Data on disk is read by rows, so there the first rows have to do.
    in_memory = isinstance(values, np.ndarray) or sparse.issparse(values)
    n_rows = values.shape[0] if in_memory else 100
    columns = slice(None, None, max(values.shape[1] // 100, 1))
    if sparse.issparse(values) and values.min() >= 0:
        n_rows, columns = 200_000, slice(100)
    part = values[: min(n_rows, 200_000)][:, columns]
    part = np.asarray(part.toarray() if sparse.issparse(part) else part, dtype=float)
    usable = np.isfinite(part).all(axis=0)
    if _has_unit_spread(part[:, usable]) or _lost_its_means(part, var.iloc[columns], usable):
        raise InputError(
            "The data is scaled gene by gene (as by scanpy.pp.scale), so its values no longer "
            "say which of two genes is higher in a sample. Use unscaled values: name their "
            "layer with layer=, or take .raw with use_raw=True."
        )


def _has_unit_spread(values: np.ndarray) -> bool:
    """Whether most genes have a standard deviation too close to 1 to be chance."""
    n_samples = len(values)
    values = values[:, np.ptp(values, axis=0) > 0]
    if n_samples < 3 or values.shape[1] < _MIN_GENES:
        return False
    tolerance = 0.05 / np.sqrt(n_samples)
    return any(np.median(np.abs(values.std(axis=0, ddof=ddof) - 1)) < tolerance for ddof in (0, 1))


def _lost_its_means(values: np.ndarray, var: pd.DataFrame, usable: np.ndarray) -> bool:
    """Whether the gene means that scanpy recorded are gone. This tells for any subset of cells."""
    key = "mean" if "std" in var else "means"
    if key not in var or not pd.api.types.is_float_dtype(var[key]) or not (values < 0).any():
        return False
    recorded = var[key].to_numpy()[usable]
    return bool(values[:, usable].mean(axis=0) @ recorded < 0.25 * recorded @ recorded)
