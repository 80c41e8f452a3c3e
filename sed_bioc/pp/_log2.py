"""Take logarithms of linear intensities."""

from typing import Any

import numpy as np
from anndata import AnnData

from .._core.errors import InputError, as_number
from .._core.expression import Expression
from ._transform import transform


def log2(
    adata: AnnData,
    *,
    floor: float | None = None,
    layer: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Replace linear values by `log2(max(x, floor))`. Missing values stay missing.

    Parameters
    ----------
    adata
        Linear intensities, counts or quantities.
    floor
        The detection limit. Use the same one for a study and for new samples. Without it,
        positive data is taken as it is, and data with zeros or negative values is floored at 1.
    layer
        The layer to read, in place of `X`.
    key_added
        The layer to write. The default is to overwrite what was read.
    copy
        Whether to return a copy and leave `adata` as it is. The floor goes to `uns["log2"]`.
    """

    def step(data: Expression) -> tuple[np.ndarray, dict[str, Any]]:
        values = data.dense(gaps_allowed=True)
        done = adata.uns.get("log2", {}).get("params", {}).get("layer") == (layer or "")
        if done and not (values > 50).any():
            raise InputError("sb.pp.log2 has been applied to these values already.")
        limit = _floor(values) if floor is None else as_number(floor, "floor", 1e-300, np.inf)
        return np.log2(np.maximum(values, limit)), {"floor": limit}

    return transform(adata, "log2", step, layer, key_added, copy)


def _floor(values: np.ndarray) -> float:
    if not (values <= 0).any():
        return 0.0
    if np.count_nonzero(values >= 1) * 2 < np.count_nonzero(values > 0):
        raise InputError(
            "Some values are not positive, and a floor of 1 would erase most of the others. "
            "Give the detection limit as floor=, unless these are logarithms already."
        )
    return 1.0
