"""The scikit-learn protocol, which all classifiers of this package share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .calls import Calls
from .errors import InputError
from .expression import Expression, ExpressionLike, as_expression
from .labels import Labelled, LabelsLike, as_labelled, encode
from .names import warn_of_dates
from .streaming import map_rows


class ExpressionClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that takes AnnData and matches genes by name.

    Subclasses see only checked arrays: they write the abstract methods.
    """

    layer: str | None
    _min_genes: ClassVar[int] = 2

    @abstractmethod
    def _fit(self, training: Labelled) -> None:
        """Learn from the labelled samples."""

    @abstractmethod
    def _locate(self, data: Expression) -> tuple[Self, np.ndarray]:
        """Return the model to use on `data`, and the columns that this model needs."""

    @abstractmethod
    def _call(self, values: Any) -> Calls:
        """Score samples whose columns are those of `_locate`."""

    @abstractmethod
    def _state(self) -> dict[str, Any]:
        """Return what `_fit` learned, for a model file. The keys are part of its format."""

    @abstractmethod
    def _restore(self, state: dict[str, Any]) -> None:
        """Take `_state` back, and raise `ValueError` if its parts do not fit together."""

    def fit(
        self, X: ExpressionLike, y: LabelsLike, *, layer: str | None = None, use_raw: bool = False
    ) -> Self:
        """Learn from labelled samples.

        Parameters
        ----------
        X
            An AnnData, DataFrame, array or sparse matrix, with samples in rows.
        y
            The labels, or the name of the `obs` column that holds them. Samples without a
            label are left out and counted in `n_unlabelled_`.
        layer, use_raw
            Where an AnnData has the values. Later calls read the same place if the new
            data has it, and else its `X`.
        """
        with self._all_or_nothing():
            self._fit(self._admit_training(X, y, layer, use_raw))
        return self

    def predict(
        self, X: ExpressionLike, *, layer: str | None = None, use_raw: bool = False
    ) -> np.ndarray:
        """Return each sample's class, which never depends on the other samples."""
        codes = self._calls(self._admit(X, layer, use_raw)).codes
        return np.asarray(self.classes_[codes])

    def diagnose(
        self, X: ExpressionLike, *, layer: str | None = None, use_raw: bool = False
    ) -> pd.DataFrame:
        """Return a table of each sample's call and the evidence for it.

        Every model gives `predicted`, `runner_up`, the `margin` between their scores, and
        whether they were in a `tie`. Each model's page lists the columns that it adds.
        """
        data = self._admit(X, layer, use_raw)
        return self._calls(data).table(self.classes_, data.samples)

    def class_scores(
        self, X: ExpressionLike, *, layer: str | None = None, use_raw: bool = False
    ) -> pd.DataFrame:
        """Return the score of each class for each sample. The highest is the call."""
        data = self._admit(X, layer, use_raw)
        return pd.DataFrame(self._calls(data).scores, data.samples, self.classes_)

    def decision_function(
        self, X: ExpressionLike, *, layer: str | None = None, use_raw: bool = False
    ) -> np.ndarray:
        """Return `class_scores` as an array. For two classes, the second minus the first."""
        scores = self._calls(self._admit(X, layer, use_raw)).scores
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: ExpressionLike, y: LabelsLike, sample_weight: Any = None) -> float:
        """Return the accuracy on the samples that have a label."""
        data = self._admit(X, None, False)
        codes, classes = encode(data, y, "labels")
        known = codes >= 0
        if not known.any():
            raise InputError("No sample has a label, so there is no accuracy.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        correct = self.predict(data)[known] == classes[codes[known]]
        return float(np.average(correct, weights=weights))

    def _fit_fold(self, data: Expression, labels: np.ndarray, groups: np.ndarray | None) -> Self:
        """Fit within a cross-validation. Only a model with folds of its own needs `groups`."""
        return self.fit(data, labels)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a file that `sb.load` reads. It holds no code or pickle."""
        from ..io._model_file import save

        check_is_fitted(self, "classes_")
        save(self, path)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo a fit that fails, so that new classes never sit beside old weights."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _admit_training(
        self, X: ExpressionLike, y: LabelsLike, layer: str | None, use_raw: bool
    ) -> Labelled:
        self.layer_ = layer if layer is not None or use_raw else self.layer
        self.use_raw_ = use_raw
        data = as_expression(X, self.layer_, use_raw=use_raw, min_genes=self._min_genes)
        if data is not X:  # An `Expression` has been through here, as a fold of something.
            warn_of_dates(data.genes)
        training = as_labelled(data, y)
        self.classes_ = training.classes
        self.n_unlabelled_ = training.n_unlabelled
        self.n_features_in_ = data.n_genes
        if data.genes is not None:
            self.feature_names_in_ = data.genes.to_numpy(object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return training

    def _admit(self, X: ExpressionLike, layer: str | None, use_raw: bool) -> Expression:
        check_is_fitted(self, "classes_")
        if layer is None and not use_raw and isinstance(X, AnnData):
            layer = self.layer_ if self.layer_ is not None and self.layer_ in X.layers else None
            use_raw = self.use_raw_ and X.raw is not None
        return as_expression(X, layer, use_raw=use_raw)

    def _gene_names(self) -> np.ndarray:
        """Return the training genes, or their column numbers if they had no names."""
        return np.asarray(getattr(self, "feature_names_in_", np.arange(self.n_features_in_)))

    def _by_name(self, data: Expression) -> bool:
        """Whether both sides name their genes. If not, columns go by position."""
        if data.genes is not None and hasattr(self, "feature_names_in_"):
            return True
        if data.n_genes != self.n_features_in_:
            raise InputError(
                f"X has {data.n_genes} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. To match genes by name, train and "
                "predict on an AnnData or a DataFrame."
            )
        return False

    def _calls(self, data: Expression) -> Calls:
        model, columns = self._locate(data)
        return Calls.concatenate(list(map_rows(model._call, data, columns, "Classifying")))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # scikit-learn scores on two features, which have one order and no level of their own.
        tags.classifier_tags.poor_score = True
        return tags
