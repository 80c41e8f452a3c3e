"""Panels: speed against the plain R protocol, and the errors of each method's frozen rule."""

import tempfile
from pathlib import Path

import numpy as np
from harness import DATA, header, isolated, row, seconds, study
from paper_protocol import halves_of, run_in_r
from scipy.stats import rankdata
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sed_bioc as sb

METHODS = [
    "standard",
    "random",
    "variance",
    "cv",
    "difference",
    "normfinder",
    "balanced",
    "zero_sum",
]
LEUKEMIA = ("chiaretti128", "BCR/ABL", 5, "lineage == 'B' and label in ['NEG', 'BCR/ABL']")
FOUR = [("beer96", "normal", 3), LEUKEMIA, ("yeoh248", "TEL-AML1", 5), ("golub72", "AML", 5)]
# None of these contrasts had a part in choosing the settings of zero_sum.
OTHERS = [
    ("yeoh248", "E2A-PBX1", 5),
    ("yeoh248", "BCR-ABL", 5),
    ("su159", "OV", 5),
    ("su159", "LU_S", 5),
    ("armstrong72", "ALL", 5),
    ("ramaswamy190", "Colorectal", 5),
    ("formats/arff/02_SRBCT.arff", "EWS", 3),
    ("formats/arff/lung_subset1.arff", "tumor", 3),
]


def contrast(name, positive, _, keep=None):
    adata = sb.read(DATA / name) if "/" in name else study(name)
    adata = adata[adata.obs.eval(keep)].copy() if keep else adata
    if "SRBCT" in name or adata.X.max() > 50:
        sb.pp.log2(adata, floor=None if "SRBCT" in name else 10)
    adata.obs["label"] = np.where(adata.obs["label"] == positive, positive, "rest")
    return adata


def comparison(engine):
    adata, options = contrast(*LEUKEMIA), {"engine": engine, "skip_stuck": False}
    sb.tl.compare_normalizations(adata, "label", n_splits=1)
    tables = []
    return seconds(
        lambda: tables.append(sb.tl.compare_normalizations(adata, "label", **options)), 1
    ), tables[0]


def balanced_on_all_genes(adata, table):
    """The error of an SVM that sees the balancing genes too, on the same splits."""
    errors, labels = [], adata.obs["label"].to_numpy()
    for halves, genes in zip(
        halves_of(adata, 100), table.query("method == 'balanced'")["genes"], strict=True
    ):
        x = adata[:, genes.split()].X
        x = np.asarray(x - x.mean(axis=1, keepdims=True))
        svm = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(
            x[halves.train], labels[halves.train]
        )
        errors.append(1 - svm.score(x[halves.test], labels[halves.test]))
    return 100 * np.mean(errors)


def error_table(title, tasks):
    header(title, *METHODS[:-1], "balanced, all genes", "zero_sum")
    rows = []
    for task in tasks:
        adata = contrast(*task)
        table = sb.tl.compare_normalizations(adata, "label", task[2], task[2], METHODS)
        *others, ours = 100 * (1 - table.groupby("method", sort=False)["frozen_accuracy"].mean())
        rows.append([*others, balanced_on_all_genes(adata, table), ours])
        row(
            f"{Path(task[0]).stem}, {task[1]}, {task[2]} + {task[2]}",
            *(f"{e:.1f}" for e in rows[-1]),
        )
    means = np.mean(rows, axis=0)
    row("mean", *(f"{e:.1f}" for e in means))
    row("zero_sum's errors are fewer by", *(f"{1 - means[-1] / e:.0%}" for e in means[:-1]), "")


if __name__ == "__main__":
    header(
        "100 splits, seven methods",
        "Seconds",
        "R seconds",
        "Times faster",
        "Peak MiB",
        "Rows unlike R's",
    )
    results = {engine: isolated(comparison, engine) for engine in ("libsvm", "e1071")}
    with tempfile.TemporaryDirectory() as folder:
        theirs, peer = run_in_r(contrast(*LEUKEMIA), results["libsvm"][0][1], 5, Path(folder))
    for engine, ((ours, table), peak) in results.items():
        figures = ["accuracy", "frozen_accuracy"]
        unlike = (table["genes"] != theirs["genes"]) | (
            (table[figures] - theirs[figures]).abs() > 1e-9
        ).any(axis=1)
        row(engine, ours, peer, peer / ours, peak, f"{unlike.sum()} of {len(table)}")

    header("One design", "Samples × 12,625", "Seconds", "Over `rankdata`")
    for n in 327, 3270:
        X, y = np.random.default_rng(0).normal(8, 1, (n, 12_625)), np.arange(n) % 2
        peer = seconds(lambda X=X: rankdata(X, axis=1), 2)
        for method in "zero_sum", "balanced":
            ours = seconds(
                lambda X=X, y=y, method=method: sb.PanelClassifier(method=method).fit(X, y)
            )
            row(method, n, ours, ours / peer)

    error_table("Frozen errors (%)", FOUR)
    error_table("Other contrasts", OTHERS)
