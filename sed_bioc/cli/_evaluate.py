"""`sed-bioc evaluate`."""

from pathlib import Path

import sed_bioc as sb

from ._options import Groups, Labels, Model, Out, Reading, Seed
from ._output import check_target, emit


def evaluate(
    data: Path | None = None,
    /,
    *,
    cv: str = "loo",
    groups: Groups = None,
    seed: Seed = 0,
    out: Out = None,
    labels: Labels = Labels(),
    model: Model = Model(),
    reading: Reading = Reading(),
) -> None:
    """Measure how well a classifier calls samples that it has not seen.

    Example: `sed-bioc evaluate study.csv --labels samples.csv --out calls.csv`

    Parameters
    ----------
    data
        The study. Without it, the bundled leukemia study is used.
    cv
        A number of folds, loo (leave one out) or loo-replace (the SED paper's).
    """
    check_target(out, [data, labels.labels])
    with sb.settings(progress=True):
        adata = reading.load(data, labels)
        estimator, scheme = model.build(), int(cv) if cv.isdecimal() else cv
        result = sb.tl.cross_validate(
            adata, "label", estimator, scheme, groups=groups, layer=reading.layer, rng=seed
        )
    print(
        f"{estimator}, cross-validated by {f'{cv} folds' if cv.isdecimal() else cv}\n\n{result}\n"
    )
    print(result.confusion.to_string())
    if out is not None:
        emit(result.predictions.rename_axis("sample"), out, adata)
