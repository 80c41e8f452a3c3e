"""Panels subtract, so they need logarithms. These checks tell those from linear intensities."""

import numpy as np

from .._core.errors import InputError, as_number

_WIDEST_LOG_RANGE = 50  # No assay spans fifty doublings.


def log_values(values: np.ndarray, floor: float | None, *, whole_study: bool) -> np.ndarray:
    """Return log2 values: those given, or with a `floor`, the logarithms of linear ones."""
    linear = _is_wide(values) or (whole_study and _is_log_normal(values))
    if floor is None:
        if linear:
            raise InputError(
                "These look like linear intensities, and a panel needs log2 values. "
                "Use sb.pp.log2, or --log2 at the command line."
            )
        return values
    if whole_study and not linear:
        raise InputError("These values look like logarithms already. Do not take them twice.")
    return np.asarray(np.log2(np.maximum(values, as_number(floor, "The floor", 1e-300, np.inf))))


def _is_wide(values: np.ndarray) -> bool:
    """Look at the range within a sample, which no added constant changes."""
    return bool(np.ptp(values, axis=1).max() > _WIDEST_LOG_RANGE)


def _is_log_normal(values: np.ndarray) -> bool:
    """Recognize small linear quantities, such as ratios: a logarithm makes them symmetric."""
    some = values[:: len(values) // 50 + 1, :: values.shape[1] // 500 + 1].ravel()
    if len(some) < 100 or some.min() <= 0 or some.max() < 100 * some.min():
        return False
    skew, log_skew = (np.mean(((x - x.mean()) / x.std()) ** 3) for x in (some, np.log(some)))
    return bool(skew > max(1, 1.5 * abs(log_skew)))
