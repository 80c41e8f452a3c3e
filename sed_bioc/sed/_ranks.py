"""Ranks, which hold all that the signs of a sample's gene-pair differences hold."""

from typing import Any

import numpy as np
from scipy import sparse

from .._core.jit import kernel
from .._core.parallel import blocks, run_blocks


def rank_type(n_genes: int) -> np.dtype:
    """Return the narrowest type that can count `n_genes`."""
    return np.dtype(np.uint16 if n_genes < 2**16 else np.uint32)


def rank_rows(values: Any) -> np.ndarray:
    """Return, for each gene of each sample, how many of the sample's genes are strictly lower."""
    ranks = np.empty(values.shape, rank_type(values.shape[1]))

    def rank_block(rows: slice) -> None:
        block = values[rows].toarray() if sparse.issparse(values) else values[rows]
        # NumPy compares at the input's own precision, so one compiled kernel serves all types.
        block = np.ascontiguousarray(block)
        ascending = np.sort(block, axis=1)
        _assign_ranks(np.argsort(block, axis=1), ascending[:, 1:] > ascending[:, :-1], ranks[rows])

    run_blocks(rank_block, blocks(len(ranks), 2**17 // values.shape[1]), "Ranking")
    return ranks


def checked_ranks(ranks: Any) -> Any:
    """Return ranks from a file, if the kernels can trust them as indices."""
    ascending = np.sort(ranks, axis=1)
    place = np.arange(ranks.shape[1])
    tied_or_in_place = (ascending[:, 1:] == ascending[:, :-1]) | (ascending[:, 1:] == place[1:])
    if (
        ranks.dtype != rank_type(ranks.shape[1])
        or ascending[:, 0].any()
        or not tied_or_in_place.all()
    ):
        raise ValueError("its ranks are no ranks")
    return np.ascontiguousarray(ranks)


@kernel
def _assign_ranks(order: np.ndarray, rises: np.ndarray, ranks: np.ndarray) -> None:
    for sample in range(len(order)):
        rank = 0
        ranks[sample, order[sample, 0]] = 0
        for place in range(1, order.shape[1]):
            rank = place if rises[sample, place - 1] else rank
            ranks[sample, order[sample, place]] = rank
