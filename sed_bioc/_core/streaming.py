"""Work through a matrix a block of samples at a time: in memory, on disk or in Dask."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .expression import Expression
from .parallel import on_one_thread, track

R = TypeVar("R")


def map_rows(
    function: Callable[[Any], R], data: Expression, columns: np.ndarray, label: str
) -> Iterable[R]:
    """Give `function` the checked `columns` of each block, and return its results in order.

    The chunks of a Dask array become tasks of the active Dask scheduler.
    """
    if not data.is_dask:
        parts = data.row_blocks()
        return (
            function(data.take_samples(rows).take_genes(columns).load().values)
            for rows in track(parts, len(parts), label)
        )
    import dask

    whole_rows = data.values.rechunk({1: -1})
    # As a task of its own, the model goes to each worker once, however many chunks there are.
    shared = dask.delayed(_Job(function, data.genes, columns), traverse=False)
    ends = np.cumsum(whole_rows.chunks[0])
    tasks = [
        dask.delayed(on_one_thread)(_Job.run, shared, chunk, data.samples[end - size : end])
        for chunk, size, end in zip(
            whole_rows.to_delayed()[:, 0], whole_rows.chunks[0], ends, strict=True
        )
        if size
    ]
    return [result for results in dask.compute(*tasks) for result in results]


class _Job:
    def __init__(
        self, function: Callable[[Any], Any], genes: pd.Index | None, columns: np.ndarray
    ) -> None:
        self._function, self._genes, self._columns = function, genes, columns

    def run(self, values: Any, samples: pd.Index) -> list[Any]:
        chunk = Expression(values, self._genes, samples).in_memory()
        return list(map_rows(self._function, chunk, self._columns, ""))
