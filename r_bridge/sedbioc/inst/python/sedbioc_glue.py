"""Carry data between R and sed_bioc, in the few types that reticulate converts faithfully."""

import inspect
import re
import warnings
from collections.abc import Callable
from copy import copy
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


_IN_R = {
    r"Samples go in rows, genes in columns": "Genes go in rows, samples in columns",
    r"sb\.pp\.drop_missing_genes, or .* line": "x[rowSums(!is.finite(x)) == 0, ]",
    r"sb\.pp\.collapse_genes, or .* line": "rowsum() or limma::avereps()",
    r"sb\.pp\.log2, or .* line": "log2(), or give a panel its log2_floor",
    r"If a table is transposed.*": "Genes go in rows, samples in columns.",
    r"X has (\d+) features, .* expecting (\d+) .*": r"The data has \1 genes, and the model \2. "
    "To match genes by name, give both row names.",
    r", or a splitter that knows groups.*": ".",
    r"Use unscaled values: .*": "Use unscaled values.",
    r"to None, or leave out --log2": "to NULL",
    r" \(--[a-z-]+\)": "",
}
"""Remedies that are meant for Python or the command line, and what an R user does."""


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
            reply = {"error": _in_r_terms(error)}
    return reply | {"warnings": [_in_r_terms(warning.message) for warning in caught]}


def _in_r_terms(problem: object) -> str:
    text = str(problem)
    for pattern, replacement in _IN_R.items():
        text = re.sub(pattern, replacement, text)
    return text


def _from_r(value: Any) -> Any:
    if isinstance(value, Held):
        return value.model
    if isinstance(value, float) and value.is_integer():  # R's 5 should print as 5.
        return int(value)
    if not isinstance(value, dict):
        return value
    if "codes" in value and "levels" in value:
        return [None if code < 0 else value["levels"][int(code)] for code in value["codes"]]
    if set(value) != {"values", "genes", "samples"}:
        return value
    values = value["values"]
    if isinstance(values, dict):
        values = sparse.csc_array((values["x"], values["i"], values["p"]), tuple(values["shape"]))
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


def _known(options: dict[str, Any], *functions: Callable[..., Any]) -> dict[str, Any]:
    """Refuse a misspelt argument, and those that R has its own names for."""
    names = {name for function in functions for name in inspect.signature(function).parameters}
    known = names - {"adata", "label", "layer", "use_raw", "options", "random_state", "rng"}
    if unknown := set(options) - known:
        raise sb.InputError(
            f"There is no argument {min(unknown)} here. Further ones are: assay, seed, "
            f"{', '.join(sorted(known))}."
        )
    return options


def _build(kind: str, seed: int | None, options: dict[str, Any]) -> Any:
    estimator = getattr(sb, _MODELS[kind])
    seeded = {"random_state": seed} if kind in ("sed", "panel") else {}
    return estimator(**_known(options, estimator), **seeded)


def _is_numbered(genes: Any) -> bool:
    return all(gene == str(row) for row, gene in enumerate(genes, 1))


def _for(model: Any, x: AnnData) -> Any:
    """Return new samples without their gene names, unless both sides have real ones."""
    sides = [
        not _is_numbered(x.var_names),
        not _is_numbered(getattr(model, "feature_names_in_", [])),
    ]
    if all(sides):
        return x
    if any(sides):
        side = "The model" if sides[0] else "The data"
        warnings.warn(f"{side} has no gene names, so genes go by position.", stacklevel=1)
    return x.X


def _fit(
    x: Any,
    labels: Any,
    kind: str,
    seed: int | None,
    batch: Any = None,
    groups: Any = None,
    **options: Any,
) -> Any:
    given = {key: value for key, value in {"batch": batch, "groups": groups}.items() if value}
    if given and kind != "sed":
        raise sb.InputError(f'Only model = "sed" takes {" and ".join(given)}.')
    return _describe(_build(kind, seed, options).fit(x, labels, **given))


def _refit(model: Any, x: AnnData, labels: Any, log2_floor: float | None) -> dict[str, Any]:
    if not isinstance(model, sb.PanelClassifier):
        raise sb.InputError("Only a panel can be refitted.")
    return _describe(copy(model).set_params(log2_floor=log2_floor).refit(_for(model, x), labels))


def _cross_validate(
    x: Any, labels: Any, kind: str, cv: Any, groups: Any, seed: int, batch: Any, **options: Any
) -> dict[str, Any]:
    if batch:
        x.obs["batch"], options["batch"] = batch, "batch"
    if isinstance(cv, list):
        folds = np.array([fold is not None and str(fold) for fold in cv], object)
        cv = [(folds != fold, folds == fold) for fold in sorted(set(folds) - {False})]
    model = _build(kind, seed, options)
    result = sb.tl.cross_validate(x, labels, model, cv, groups=groups, rng=seed)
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
    if x is None:
        return model.explain_class(n=n)
    data = _for(model, x)
    pairs = model.explain(data, n)
    return pairs if data is x else pairs.assign(sample=x.obs_names[pairs["sample"]])


def _probabilities(model: Any, x: Any) -> np.ndarray:
    if not isinstance(model, sb.SEDClassifier):
        raise sb.InputError('Only a model fitted with model = "sed" gives probabilities.')
    return model.predict_proba(_for(model, x))


def _matches(x: AnnData, y: AnnData | None) -> np.ndarray:
    if y is not None and (_is_numbered(x.var_names) or _is_numbered(y.var_names)):
        x, y = x.X, y.X
    return sb.sed_matches(x, y).astype(float)


def _reference_genes(x: Any, labels: Any, seed: int, **options: Any) -> pd.DataFrame:
    return sb.tl.reference_genes(x, labels, rng=seed, **_known(options, sb.tl.reference_genes))


def _compare(x: Any, labels: Any, seed: int, **options: Any) -> pd.DataFrame:
    options = _known(options, sb.tl.compare_normalizations, sb.PanelClassifier)
    table = sb.tl.compare_normalizations(x, labels, rng=seed, **options)
    return table.assign(split=table["split"] + 1)


_CALLS: dict[str, Callable[..., Any]] = {
    "fit": _fit,
    "refit": _refit,
    "revive": lambda content: Held(sb.load(BytesIO(content))),
    "load": lambda path: _describe(sb.load(path)),
    "save": lambda model, path: model.save(path),
    "table": lambda model, x: model.diagnose(_for(model, x)),
    "scores": lambda model, x: model.class_scores(_for(model, x)).to_numpy(copy=True),
    "prob": _probabilities,
    "explain": _explain,
    "cross_validate": _cross_validate,
    "matches": _matches,
    "reference_genes": _reference_genes,
    "compare": _compare,
}
