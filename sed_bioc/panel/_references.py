"""Choose reference genes. Each selector returns them best first, with a score that is low."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ._contrast import Contrast
from ._genorm import genorm
from ._normfinder import normfinder

HOUSEKEEPING = (
    "AFFX-HSAC07/X00351_3_at",
    "AFFX-HUMGAPDH/M33197_3_at",
    "AFFX-HUMISGF3A/M97935_3_at",
    "AFFX-HUMRGE/M10098_3_at",
    "AFFX-HUMTFRR/M11507_3_at",
    "AFFX-M27830_3_at",
)


@dataclass(frozen=True)
class Request:
    """Asks for `n` of the `candidates`, to go with `signature`."""

    contrast: Contrast
    candidates: np.ndarray
    signature: np.ndarray
    n: int
    rng: np.random.Generator


Choice = tuple[np.ndarray, np.ndarray]


def lowest(request: Request, scores: np.ndarray) -> Choice:
    """Return the candidates with the lowest scores. Among equals, the first in the data wins."""
    close = np.flatnonzero(scores <= np.partition(scores, request.n - 1)[request.n - 1])
    best = close[np.argsort(scores[close], kind="stable")[: request.n]]
    return request.candidates[best], scores[best]


def _random(request: Request) -> Choice:
    genes = request.rng.choice(request.candidates, request.n, replace=False)
    return genes, np.full(request.n, np.nan)


def _variance(request: Request) -> Choice:
    return lowest(request, request.contrast.variance[request.candidates])


def _cv(request: Request) -> Choice:
    level = np.maximum(np.abs(request.contrast.mean), 1e-100)
    return lowest(request, (np.sqrt(request.contrast.variance) / level)[request.candidates])


def _difference(request: Request) -> Choice:
    """Among several classes, go by the widest gap between their means."""
    contrast = request.contrast
    gap = np.abs(contrast.difference)
    if len(classes := np.unique(contrast.groups)) > 2:
        gap = np.ptp(
            [contrast.normalized[contrast.groups == c].mean(axis=0) for c in classes], axis=0
        )
    return lowest(request, gap[request.candidates])


def _balanced(request: Request) -> Choice:
    """Add the gene that leaves the panel's sum least variable, one at a time.

    With s the centred sum so far, var(s + g) = var(s) + 2 cov(s, g) + var(g).
    """
    values, variance = request.contrast.normalized, request.contrast.variance
    cost = np.full(len(variance), np.inf)
    cost[request.candidates] = variance[request.candidates]
    total = values[:, request.signature].sum(axis=1)
    genes, scores = np.empty(request.n, np.intp), np.empty(request.n)
    for step in range(request.n):
        gene = np.argmin(cost + 2 * (total - total.mean()) @ values / (len(values) - 1))
        total = total + values[:, gene]
        cost[gene] = np.inf
        genes[step], scores[step] = gene, total.var(ddof=1)
    return genes, scores


def _genorm(request: Request) -> Choice:
    order, mean_m = genorm(request.contrast.values[:, request.candidates])
    return request.candidates[order[: request.n]], mean_m[: request.n]


def _normfinder(request: Request) -> Choice:
    contrast = request.contrast
    return lowest(request, normfinder(contrast.values[:, request.candidates], contrast.groups))


SELECTORS: dict[str, Callable[[Request], Choice]] = {
    "random": _random,
    "variance": _variance,
    "cv": _cv,
    "difference": _difference,
    "balanced": _balanced,
    "genorm": _genorm,
    "normfinder": _normfinder,
}
