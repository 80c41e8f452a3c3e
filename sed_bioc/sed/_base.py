"""What the SED classifiers share: they can work on the genes that a new sample has."""

import warnings
from abc import abstractmethod
from copy import copy
from typing import Self

import numpy as np
import pandas as pd

from .._core.classifier import ExpressionClassifier
from .._core.errors import InputError, InputWarning, as_number, listing
from .._core.expression import Expression
from .._core.names import locate_genes


class SignClassifier(ExpressionClassifier):
    """A classifier on the signs of gene-pair differences. A pair with an absent gene drops out."""

    min_gene_share: float
    _gene_share: float = 1.0

    @abstractmethod
    def _model_columns(self) -> np.ndarray:
        """Return the columns of the training data that the model uses."""

    @abstractmethod
    def _keep_genes(self, present: np.ndarray) -> None:
        """Cut this copy of the model down to the flagged ones among `_model_columns`."""

    def _locate(self, data: Expression) -> tuple[Self, np.ndarray]:
        if not self._by_name(data):
            return self, self._model_columns()
        wanted = pd.Index(self.feature_names_in_[self._model_columns()])
        columns = locate_genes(wanted, data.genes)
        present = columns >= 0
        if present.all():
            return self, columns

        least = as_number(self.min_gene_share, "min_gene_share", 0, 1)
        found = (
            f"The data has {present.sum():,} of the model's {len(wanted):,} genes "
            f"({present.mean():.1%}). Absent: {listing(wanted[~present])}."
        )
        if present.mean() < least or present.sum() < 2:
            raise InputError(
                f"{found} At least {least:.0%} are needed. Train on the genes that both have."
            )
        warnings.warn(f"{found} The genes in common are used.", InputWarning, stacklevel=4)
        model = copy(self)
        model._gene_share = float(present.mean())
        model._keep_genes(present)
        return model, columns[present]
