"""`sed-bioc predict`."""

from pathlib import Path

import sed_bioc as sb

from .._core.errors import InputError
from ._models import Floor, Log2
from ._options import Count, Out, Reading
from ._output import check_targets, emit


def predict(
    model: Path,
    data: Path,
    /,
    *,
    explain: Count = 0,
    log2: Log2 = False,
    floor: Floor = 1.0,
    out: Out = None,
    reading: Reading = Reading(),
) -> None:
    """Call new samples with a saved model.

    Example: `sed-bioc predict leukemia.model patient.csv --explain 3`

    Parameters
    ----------
    model
        A file from train or design.
    data
        The new samples. Genes are matched by name.
    explain
        For the sed model: add this many gene pairs that speak for each call.
    """
    check_targets([model, data], out)
    estimator = sb.load(model)
    if explain and not isinstance(estimator, sb.SEDClassifier):
        raise InputError("--explain needs a model trained with --model sed.")
    if log2 and isinstance(estimator, sb.PanelClassifier) and estimator.log2_floor is None:
        estimator.set_params(log2_floor=floor)
    adata = reading.load(data)
    if reading.layer is not None:  # It takes the place of the layer that the model was trained on.
        estimator.layer_, estimator.use_raw_ = None, False
    table = estimator.diagnose(adata, layer=reading.layer_of(adata))
    if explain and isinstance(estimator, sb.SEDClassifier):
        pairs = estimator.explain(adata, explain, layer=reading.layer_of(adata))
        table["evidence"] = pairs.groupby("sample")["statement"].agg("; ".join)
    emit(table.rename_axis("sample"), out, adata)
