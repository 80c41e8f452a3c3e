"""The options that describe a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

import sed_bioc as sb

from .._core.errors import InputError
from ._options import Count
from ._output import note_unused

if TYPE_CHECKING:
    from anndata import AnnData

    from .._estimator import ExpressionClassifier

Log2 = Annotated[bool, Parameter(help="The values are linear: let the panel take logarithms.")]


def split_list(text: str | None) -> list[str] | None:
    """Return the items of a comma-separated list."""
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


@Parameter(name="*", group=Group("Panel", sort_key=2.5))
@dataclass(frozen=True, kw_only=True)
class Panel:
    """How to design a panel.

    Parameters
    ----------
    method
        zero_sum (the default of a design), variance, cv, difference, balanced, random,
        housekeeping, standard, genorm or normfinder. compare takes several, separated by commas.
    n_signature
        The number of genes that diagnose.
    n_reference
        The number of genes that normalize.
    engine
        The SVM, which zero_sum does not use. e1071 needs R.
    include
        Genes to force in, separated by commas.
    exclude
        Genes to keep out, separated by commas.
    housekeeping
        The reference genes of the housekeeping method, separated by commas.
    floor
        With --log2, raise lower values to this detection limit. The default is 1, or the least
        value of a study that has only positive ones, if that is lower.
    """

    method: str | None = None
    n_signature: Count = 5
    n_reference: Count = 5
    engine: Literal["libsvm", "e1071"] = "libsvm"
    include: str | None = None
    exclude: str | None = None
    housekeeping: str | None = None
    log2: Log2 = False
    floor: float | None = None

    def log2_floor(self, adata: AnnData, layer: str | None) -> float | None:
        """Return the `log2_floor` for a study."""
        from .._core.gate import as_expression
        from ..panel._scale import default_floor

        if not self.log2:
            if self.floor is not None:
                raise InputError("--floor goes with --log2.")
            return None
        if self.floor is not None:
            return self.floor
        values = as_expression(adata, layer).dense()
        return default_floor(values) or min(float(values.min()), 1.0)

    def parameters(self, adata: AnnData, layer: str | None) -> dict[str, Any]:
        """Return the parameters of `PanelClassifier` for a study, but for the method."""
        return {
            "n_signature": self.n_signature,
            "n_reference": self.n_reference,
            "engine": self.engine,
            "include": split_list(self.include),
            "exclude": split_list(self.exclude),
            "housekeeping": split_list(self.housekeeping),
            "log2_floor": self.log2_floor(adata, layer),
        }

    def build(self, seed: int, adata: AnnData, layer: str | None) -> sb.PanelClassifier:
        """Return the estimator for a study."""
        if self.housekeeping and self.method != "housekeeping":
            note_unused("--housekeeping", "without --method housekeeping")
        model = sb.PanelClassifier(**self.parameters(adata, layer), random_state=seed)
        return model.set_params(method=self.method) if self.method else model


@Parameter(name="*", group=Group("Model", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Model:
    """Which classifier to use.

    Parameters
    ----------
    model
        sed is the recommended one. neighbors and naive-bayes are the SED paper's.
    batch
        For sed: the column that names each sample's study or lab.
    min_variance
        For the paper's two: keep the gene pairs that vary this much across the classes.
    """

    model: Literal["sed", "neighbors", "naive-bayes", "panel"] = "sed"
    batch: str | None = None
    min_variance: float = 0.0

    def build(
        self, panel: Panel, seed: int, adata: AnnData, layer: str | None
    ) -> ExpressionClassifier:
        """Return the estimator, and refuse options that it would ignore."""
        for option, given, models in (
            ("--batch", self.batch, ["sed"]),
            ("--min-variance", self.min_variance, ["neighbors", "naive-bayes"]),
            ("A panel option", panel != Panel(), ["panel"]),
        ):
            if given and self.model not in models:
                raise InputError(f"{option} needs --model {' or '.join(models)}.")
        if self.model == "sed":
            return sb.SEDClassifier(batch=self.batch, random_state=seed)
        if self.model == "panel":
            return panel.build(seed, adata, layer)
        kind = sb.SEDNeighbors if self.model == "neighbors" else sb.SEDNaiveBayes
        return kind(self.min_variance)
