"""Linear support vector machines from R's e1071."""

from collections.abc import Sequence

import numpy as np

from ._session import call


def linear_svms(problems: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """Fit `e1071::svm(kernel = "linear")` to each samples × features matrix and its flags.

    Each result is the weights and then the intercept of a score that is positive for the
    flagged class. Many problems share one trip to R.
    """
    return list(call("linear_svms", problems=[{"x": x, "positive": y} for x, y in problems]))
