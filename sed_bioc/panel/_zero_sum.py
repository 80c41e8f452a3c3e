"""Panels whose weights sum to zero, so that an array's offset cancels and no gene is spent on it.

Genes are added one at a time to a shrunken linear discriminant. Giving the noise a huge
component that is common to all genes is the same as making the weights sum to zero.
"""

import numpy as np

from ._contrast import Contrast

_POOL = 300
"""How many of the individually best genes compete."""
_TRUST = 0.3
"""The share of the observed covariance between genes that is believed."""
_NUGGET = 0.2
"""Added to each variance, in medians, so that no gene wins by a variance that is low by luck."""
_OFFSET = 1e4


def choose_genes(
    contrast: Contrast, allowed: np.ndarray, forced: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return `n` genes, starting with the `forced` ones, and the noise to expect of each."""
    # Dim genes are the first to drown in background, on this platform and on the next.
    brightness = contrast.class_means.max(axis=0).argsort(kind="stable").argsort()
    noise = _noise(contrast.within_variance) * np.exp(1 - brightness / len(brightness))
    merit = np.where(contrast.constant, -1, contrast.difference**2 / noise)
    others = np.setdiff1d(allowed, forced, assume_unique=True)
    best = others[np.argsort(-merit[others], kind="stable")[: max(_POOL, 2 * n)]]
    pool = np.concatenate([forced, best])

    own_mean = contrast.class_means[:, pool][contrast.positive.astype(np.intp)]
    residuals = contrast.normalized[:, pool] - own_mean
    offset = _OFFSET * np.median(noise[pool])
    # What is left of each gene's difference and variance, once the chosen genes are known.
    difference, variance = contrast.difference[pool], noise[pool] + offset
    factors = np.empty((n, len(pool)))
    chosen: list[int] = []
    for step in range(n):
        gain = difference**2 / np.maximum(variance, 1e-100)
        gain[chosen] = -1
        gene = step if step < max(len(forced), 1) else int(gain.argmax())
        chosen.append(gene)
        shared = (
            _believed(residuals[:, gene], residuals)
            + offset
            - factors[:step, gene] @ factors[:step]
        )
        factors[step] = shared / np.sqrt(variance[gene])
        difference = difference - shared * difference[gene] / variance[gene]
        variance = variance - factors[step] ** 2
    return pool[chosen], noise[pool[chosen]]


def discriminant(centred: np.ndarray, positive: np.ndarray, noise: np.ndarray | None) -> np.ndarray:
    """Return zero-sum weights and an intercept, from panel values centred within each sample."""
    means = np.array([centred[~positive].mean(axis=0), centred[positive].mean(axis=0)])
    residuals = centred - means[positive.astype(np.intp)]
    variance = np.square(residuals).sum(axis=0) / max(len(centred) - 2, 1)
    noise = _noise(variance) if noise is None else np.maximum(noise, variance)
    covariance = _believed(residuals, residuals)
    np.fill_diagonal(covariance, noise)
    weights = np.linalg.solve(covariance + _OFFSET * np.median(noise), means[1] - means[0])
    weights -= weights.mean()
    log_prior_odds = np.log(positive.sum() / (~positive).sum())
    return np.append(weights, log_prior_odds - (means @ weights).mean())


def _noise(variance: np.ndarray) -> np.ndarray:
    varying = variance[variance > 1e-20]
    return np.asarray(variance + _NUGGET * (np.median(varying) if len(varying) else 1e-3))


def _believed(some: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    return np.asarray(_TRUST * some.T @ residuals / max(len(residuals) - 2, 1))
