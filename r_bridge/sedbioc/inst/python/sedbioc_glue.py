"""Carry data between R and sed_bioc, in the few types that reticulate converts faithfully."""

import warnings
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import sed_bioc as sb
from r_bridge import RError

_MODELS = {
    "sed": "SEDClassifier",
    "neighbors": "SEDNeighbors",
    "naive_bayes": "SEDNaiveBayes",
    "panel": "PanelClassifier",
}


class Held:
    """Keeps a model on the Python side, where reticulate would try to convert its parts."""

    def __init__(self, model: Any) -> None:
        self.model = model


def run(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Call one of `_CALLS`, and return its value or its error, with its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sb.InputWarning)
        warnings.filterwarnings("ignore", ".* names are not unique")  # An error will name them.
        try:
            inputs = {key: _from_r(value) for key, value in arguments.items()}
            reply = {"value": _to_r(_CALLS[name](**inputs))}
        except (ValueError, TypeError, OSError, MemoryError, RError) as error:
            reply = {"error": str(error)}
    return reply | {"warnings": [str(warning.message) for warning in caught]}


def _from_r(value: Any) -> Any:
    if isinstance(value, Held):
        return value.model
    if isinstance(value, float) and value.is_integer():  # R's 5 should print as 5.
        return int(value)
    if not isinstance(value, dict):
        return value
    if "codes" in value:
        return [None if code < 0 else value["levels"][int(code)] for code in value["codes"]]
    values = value["values"]
    if isinstance(values, dict):
        values = sparse.csc_array((values["x"], values["i"], values["p"]), tuple(values["shape"]))
    if value["genes"] is None:
        return values.T
    obs, var = pd.DataFrame(index=value["samples"]), pd.DataFrame(index=value["genes"])
    return AnnData(values.T, obs=obs, var=var)


def _to_r(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _to_r(item) for key, item in value.items()}
    if isinstance(value, pd.DataFrame):
        table = value.reset_index(drop=not any(value.index.names))
        return {"columns": {str(name): _column(column) for name, column in table.items()}}
    return value


def _column(column: pd.Series) -> Any:
    """Return numbers as doubles, since R's integers end at 2³¹, and text as codes and levels."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(bool if column.dtype.kind == "b" else float, copy=True)
    codes, levels = pd.factorize(column.astype(object))
    return {"codes": codes.astype(float), "levels": [str(level) for level in levels]}


def _describe(model: Any) -> dict[str, Any]:
    file = BytesIO()
    model.save(file)
    return {
        "held": Held(model),
        "bytes": bytearray(file.getbuffer()),
        "call": " ".join(repr(model).split()),
        "classes": [str(name) for name in model.classes_],
        "n_genes": model.n_features_in_,
        "n_unlabelled": model.n_unlabelled_,
        "panel": getattr(model, "panel_", None),
    }


def _fit(
    x: Any, labels: Any, kind: str, batch: Any = None, groups: Any = None, **options: Any
) -> Any:
    given = {key: value for key, value in {"batch": batch, "groups": groups}.items() if value}
    return _describe(getattr(sb, _MODELS[kind])(**options).fit(x, labels, **given))


def _cross_validate(
    x: Any, labels: Any, kind: str, cv: Any, groups: Any, rng: int, batch: Any, **options: Any
) -> dict[str, Any]:
    if batch:
        x.obs["batch"], options["batch"] = batch, "batch"
    if isinstance(cv, list):
        folds = np.array([fold is not None and str(fold) for fold in cv], object)
        cv = [(folds != fold, folds == fold) for fold in sorted(set(folds) - {False})]
    model = getattr(sb, _MODELS[kind])(**options)
    result = sb.tl.cross_validate(x, labels, model, cv, groups=groups, rng=rng)
    predictions = result.predictions.rename_axis("sample")
    return {
        "predictions": predictions.assign(fold=predictions["fold"] + 1),
        "accuracy": result.accuracy,
        "interval": list(result.interval),
        "balanced_accuracy": result.balanced_accuracy,
        "by_class": result.by_class,
        "summary": repr(result),
    }


def _explain(model: Any, x: Any, n: int) -> pd.DataFrame:
    if not isinstance(model, sb.SEDClassifier):
        raise sb.InputError('Only a model fitted with model = "sed" has gene pairs to show.')
    return model.explain_class(n=n) if x is None else model.explain(x, n)


def _probabilities(model: Any, x: Any) -> np.ndarray:
    if not isinstance(model, sb.SEDClassifier):
        raise sb.InputError('Only a model fitted with model = "sed" gives probabilities.')
    return model.predict_proba(x)


def _compare(x: Any, labels: Any, **options: Any) -> pd.DataFrame:
    table = sb.tl.compare_normalizations(x, labels, **options)
    return table.assign(split=table["split"] + 1)


_CALLS: dict[str, Callable[..., Any]] = {
    "fit": _fit,
    "revive": lambda content: Held(sb.load(BytesIO(content))),
    "load": lambda path: _describe(sb.load(path)),
    "save": lambda model, path: model.save(path),
    "table": lambda model, x: model.diagnose(x),
    "scores": lambda model, x: model.class_scores(x).to_numpy(copy=True),
    "prob": _probabilities,
    "explain": _explain,
    "cross_validate": _cross_validate,
    "matches": lambda x, y: sb.sed_matches(x, y).astype(float),
    "reference_genes": lambda x, labels, **options: sb.tl.reference_genes(x, labels, **options),
    "compare": _compare,
}
