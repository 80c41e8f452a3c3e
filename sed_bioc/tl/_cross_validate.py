"""Cross-validation of any estimator."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from .._core.calls import Calls
from .._core.classifier import ExpressionClassifier
from .._core.expression import Expression, ExpressionLike, as_expression
from .._core.folds import Seed, Split
from .._core.labels import Labelled, LabelsLike, as_labelled, encode_groups
from .._core.names import warn_of_dates
from .._core.repeats import map_repeats
from ..sed._classifier import SEDClassifier
from ..sed._paper import SEDNaiveBayes, SEDNeighbors
from ._splits import as_stand_ins, make_splits
from ._validation import Validation


def cross_validate(
    adata: ExpressionLike,
    label: LabelsLike,
    model: Any = None,
    cv: Any = "loo",
    *,
    groups: LabelsLike | None = None,
    layer: str | None = None,
    use_raw: bool = False,
    rng: Seed = 0,
) -> Validation:
    """Call each sample with a model that was fitted without it.

    Genes, probabilities and filter come from each fold's training samples alone. For
    `SEDNeighbors` and `SEDNaiveBayes`, all leave-one-out folds share one pass over the pairs.
    Other folds run on the active joblib back end.

    Parameters
    ----------
    adata
        The study, with samples in rows.
    label
        The `obs` column with the classes, or the labels themselves.
    model
        Any scikit-learn classifier. It is copied, not changed. The default is `SEDClassifier()`.
    cv
        `"loo"` leaves out one sample, or one group, at a time. `"loo-replace"` is the SED
        paper's scheme, in which the next sample of the class counts twice in its place.
        A number gives that many shuffled, stratified folds. A scikit-learn splitter or a
        list of (train, test) rows is used as it is.
    groups
        The `obs` column, or the values, that keep samples in one fold: the patient, say.
    layer, use_raw
        Where the AnnData has the values.
    rng
        The seed for shuffling, when `cv` is a number.
    """
    model = SEDClassifier() if model is None else model
    study = admit_study(adata, label, model, layer, use_raw)
    if isinstance(cv, str) and groups is None and type(model) in (SEDNeighbors, SEDNaiveBayes):
        calls = model._leave_one_out(study, as_stand_ins(cv, study.codes))
        rows = np.arange(len(study.codes))
        return summarize(study, calls, rows, rows)

    group_codes = None if groups is None else encode_groups(study, groups, "groups")
    splits = make_splits(cv, study, group_codes, rng)
    ours = isinstance(model, ExpressionClassifier)
    parts = map_repeats(
        partial(_call_fold, model, study, group_codes), splits, "Folds", threaded=False
    )
    result = summarize(study, Calls.concatenate(parts), *tested_rows(splits))
    if ours:
        return result
    calls_alone = result.predictions[["label", "predicted", "correct", "fold"]]
    return Validation(calls_alone, None, study.n_unlabelled)


def admit_study(
    adata: ExpressionLike, label: LabelsLike, model: Any, layer: str | None, use_raw: bool
) -> Labelled:
    """Pass a labelled study through the input gate, reading the layer that the model names."""
    ours = isinstance(model, ExpressionClassifier)
    if ours and layer is None and not use_raw:
        layer = model.layer
    data = as_expression(adata, layer, use_raw=use_raw, min_genes=model._min_genes if ours else 1)
    warn_of_dates(data.genes)
    return as_labelled(data, label)


def _call_fold(model: Any, study: Labelled, groups: np.ndarray | None, split: Split) -> Calls:
    """Fit on the training rows and score the test rows. A class that is not trained gets −∞."""
    train, test = split
    scores = np.full((len(test), len(study.classes)), -np.inf)
    trained = np.unique(study.codes[train])
    if len(trained) == 1:
        scores[:, trained] = 0
        return Calls(scores)
    training, testing = study.data.take_samples(train), study.data.take_samples(test)
    labels = study.classes[study.codes[train]]
    if isinstance(model, ExpressionClassifier):
        fitted = clone(model)._fit_fold(training, labels, None if groups is None else groups[train])
        calls = fitted._calls(testing)
        scores[:, trained] = calls.scores
        return Calls(scores, calls.details)
    predicted = clone(model).fit(_plain(training), labels).predict(_plain(testing))
    scores[np.arange(len(test)), np.searchsorted(study.classes, np.ravel(predicted))] = 0
    return Calls(scores)


def tested_rows(splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
    """Return the test rows of all splits in a row, and the split of each."""
    tests = [test for _, test in splits]
    return np.concatenate(tests), np.repeat(np.arange(len(tests)), [len(test) for test in tests])


def summarize(study: Labelled, calls: Calls, rows: np.ndarray, folds: np.ndarray) -> Validation:
    """Put the calls for `rows` into input order, beside the true labels."""
    samples = study.data.samples[rows]
    table = calls.table(study.classes, samples)
    table.insert(0, "label", pd.Categorical.from_codes(study.codes[rows], study.classes))
    table.insert(2, "correct", calls.codes == study.codes[rows])
    table.insert(3, "fold", folds)
    order = np.argsort(rows, kind="stable")
    scores = pd.DataFrame(calls.scores, samples, study.classes)
    return Validation(table.iloc[order], scores.iloc[order], study.n_unlabelled)


def _plain(data: Expression) -> Any:
    """Return what any estimator can read, with gene names for those inside a pipeline."""
    if data.genes is None or sparse.issparse(data.values):
        return data.values
    return pd.DataFrame(data.values, columns=data.genes, copy=False)
