"""Stratified folds."""

from typing import Any

import numpy as np

from .errors import as_count

Split = tuple[np.ndarray, np.ndarray]
"""The training rows and the test rows."""

Seed = Any
"""A whole number, a NumPy generator, or None for fresh randomness."""


def as_generator(seed: Seed) -> np.random.Generator:
    """Return the generator for a seed."""
    if isinstance(seed, float):
        seed = as_count(seed, "The seed", 0)
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31)
    return np.random.default_rng(seed)


def deal_folds(codes: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Return each sample's fold, dealing out one shuffled class after the other like cards."""
    shuffled = rng.permutation(len(codes))
    folds = np.empty(len(codes), np.intp)
    folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % n_folds
    return folds


def hold_out_each(folds: np.ndarray) -> list[Split]:
    """Return the split that tests each fold."""
    return [
        (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)
    ]


def stand_ins(codes: np.ndarray) -> np.ndarray:
    """Return the next sample of each sample's class, cyclically, or −1 if it is alone."""
    following = np.full(len(codes), -1)
    for code in np.flatnonzero(np.bincount(codes) > 1):
        members = np.flatnonzero(codes == code)
        following[members] = np.roll(members, -1)
    return following
