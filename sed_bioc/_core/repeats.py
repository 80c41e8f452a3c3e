"""Independent repeats, such as folds and splits, on the user's joblib back end."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from .parallel import map_blocks, settings, track

T = TypeVar("T")
R = TypeVar("R")


def map_repeats(
    function: Callable[[T], R], items: Sequence[T], label: str, *, threaded: bool
) -> list[R]:
    """Return `function(item)` for each item.

    Inside `joblib.parallel_config`, that back end does the work. Otherwise the items take
    turns, or share this package's threads if they are `threaded`.
    """
    if joblib.effective_n_jobs(None) > 1:
        jobs = (joblib.delayed(_on_one_thread)(function, item) for item in items)
        return list(track(joblib.Parallel(return_as="generator")(jobs), len(items), label))
    if not threaded:
        return list(track(map(function, items), len(items), label))
    with threadpool_limits(1, user_api="blas"):
        return list(map_blocks(function, items, label))


def _on_one_thread(function: Callable[[T], R], item: T) -> R:
    with settings(threads=1):
        return function(item)
