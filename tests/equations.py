"""The SED paper's equations, written out plainly. The fast kernels must equal these."""

import numpy as np


def signs(x):
    """Eq. 1."""
    return x[:, None] > x[None, :]


def matches(x, y, keep=True):
    """Eq. 3."""
    return int(((signs(x) == signs(y)) & keep).sum())


def probabilities(X, clip=0.125, clip_above=8):
    sp = (sum(signs(x).astype(int) for x in X) + 1) / (len(X) + 2)
    return np.clip(sp, clip, 1 - clip) if len(X) > clip_above else sp


def scores(rule, X, y, x, min_variance=0.0, genes=slice(None), **clipping):
    """The score of each class for the sample x, and the number of pairs used."""
    sp = {c: probabilities(X[y == c], **clipping) for c in np.unique(y)}
    keep = np.zeros((len(x), len(x)), bool)
    keep[genes] = (np.var(list(sp.values()), axis=0) >= min_variance - 1e-12)[genes]  # Eq. 4.
    if rule == "neighbors":
        return {c: max(matches(x, t, keep) for t in X[y == c]) for c in sp}, keep.sum()
    return {c: np.log(np.where(signs(x), p, 1 - p))[keep].sum() for c, p in sp.items()}, keep.sum()


def call(class_scores):
    best = max(class_scores.values())
    return min(
        c for c, score in class_scores.items() if np.isclose(score, best, rtol=1e-13, atol=0)
    )


def training_rows(y, held_out, cv):
    others = [k for k in range(len(y)) if k != held_out]
    following = [k for k in others[held_out:] + others[:held_out] if y[k] == y[held_out]]
    return others + following[:1] if cv == "loo-replace" else others


def leave_one_out(rule, X, y, cv, *args, **kwargs):
    folds = (training_rows(y, k, cv) for k in range(len(y)))
    return [scores(rule, X[rows], y[rows], X[k], *args, **kwargs) for k, rows in enumerate(folds)]
