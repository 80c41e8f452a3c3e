"""Turn a gene's rank into a level that resolves the top of the sample best.

Among dim genes, order is mostly noise. Among bright ones, a few places mean a large change.
So the level is −log of the share of genes that a gene is not above, which stands in for a log
intensity. Levels are whole numbers, so their sums are exact, sparse or dense.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from .._core.expression import row_blocks
from ._ranks import Ranks, zero_ranks

_CEILING = 0.98
"""Keeps the few highest genes from dominating."""
_STEPS = 2**12


@lru_cache(4)
def level_table(n_genes: int) -> np.ndarray:
    """Return the level of each rank."""
    return np.rint(-np.log1p(-_CEILING * np.arange(n_genes) / n_genes) * _STEPS)


def level_sums(ranks: Ranks, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `weights @ levels` and `weights @ levels**2`, for groups × samples whole weights."""
    table = level_table(ranks.shape[1])
    sums = np.zeros((2, len(weights), ranks.shape[1]))
    for rows in row_blocks(ranks, 2**20):
        block, part = ranks[rows], weights[:, rows]
        for power in (1, 2):
            levels = table**power
            if sparse.issparse(block):
                zero = zero_ranks(block)
                own_zero = np.repeat(zero, np.diff(block.indptr))
                base = levels.take(zero, mode="clip")  # A wholly negative sample has no zero.
                above = levels[block.data + own_zero] - np.repeat(base, np.diff(block.indptr))
                excess = sparse.csr_array((above, block.indices, block.indptr), block.shape)
                sums[power - 1] += (sparse.csr_array(part) @ excess).toarray()
                sums[power - 1] += (part @ base)[:, None]
            else:
                sums[power - 1] += part @ levels.take(block)
    return sums[0], sums[1]
