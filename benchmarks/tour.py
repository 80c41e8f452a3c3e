"""Every public function and command, on a small and a large simulated study.

Each is set beside a yardstick: the usual tool for that job, or for the work at its core.
"""

import io
import os
import re
import shutil
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import anndata
import matplotlib
import numpy as np
import pandas as pd
from harness import (
    COMMAND,
    DATA,
    SHAPES,
    header,
    process_seconds,
    row,
    seconds,
    simulated,
    two_digits,
)
from matplotlib import pyplot
from scipy.stats import kendalltau, rankdata, wilcoxon
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sed_bioc as sb
from sed_bioc.cli import app

CEL, CDF = DATA / "cel/hgfocus_12", DATA / "cel/cdf/hgfocuscdf.rda"
JUST_RMA = """suppressMessages(library(affy)); a <- commandArgs(TRUE); load(a[1])
x <- justRMA(celfile.path = a[2], cdfname = "hgfocuscdf")"""
STUDY = "study.csv --labels labels.csv"


def shown(ax):
    ax.figure.savefig(io.BytesIO())
    pyplot.close(ax.figure)


def with_gaps(adata):
    adata = adata.copy()
    adata.X[0, ::100] = np.nan
    return adata


def yardsticks(adata):
    """Functions that return seconds."""
    X, y, frame = adata.X, adata.obs["label"], adata.to_df()
    svm = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y)
    one_tau = seconds(lambda: [kendalltau(X[0], other) for other in X[1:51]]) / 50
    imports = "import anndata, numba, pandas, sklearn.svm; pandas.read_csv('study.csv')"
    calls = {
        "read_csv": lambda: pd.read_csv("study.csv", index_col=0),
        "read_h5ad": lambda: anndata.read_h5ad("study.h5ad"),
        "write_h5ad": lambda: adata.write_h5ad("copy.h5ad"),
        "a copy": adata.copy,
        "a copy and log2": lambda: np.log2(np.maximum(adata.copy().X, 1)),
        "groupby": lambda: frame.T.groupby(np.arange(X.shape[1]) // 2).mean(),
        "dropna": partial(with_gaps(adata).to_df().dropna, axis=1),
        "rankdata": lambda: rankdata(X, axis=1),
        "corrcoef": lambda: [
            np.corrcoef(X[:, :2500].T) for _ in range(round(X.shape[1] / 2500) ** 2)
        ],
        "SVC.fit": lambda: svm.fit(X, y),
        "SVC.predict": lambda: svm.predict(X),
        "SVC, 5 folds": lambda: cross_val_predict(svm, X, y, cv=5),
        "wilcoxon × 15": lambda: [wilcoxon(X[0, :100]) for _ in range(15)],
        "a scatter plot": lambda: shown(pyplot.scatter(X[0, :100], X[1, :100]).axes),
    }
    return {name: partial(seconds, call, 2) for name, call in calls.items()} | {
        "Y": lambda: one_tau * len(X) * (len(X) - 1) / 2,
        "kendalltau": lambda: one_tau * len(X) * 10,
        "imports and read_csv": partial(process_seconds, sys.executable, "-c", imports, repeats=3),
        "justRMA": partial(process_seconds, "Rscript", "-e", JUST_RMA, CDF, "cel", repeats=1),
        "Rscript": partial(process_seconds, "Rscript", "-e", "1"),
    }


def functions(adata):
    """Yield a title, the call and its yardstick. A call's result is sent back, for its plot."""
    tl, pp, pl, study, few = sb.tl, sb.pp, sb.pl, (adata, "label"), adata[:10].copy()

    def plot(function, *arguments):
        return f"pl.{function.__name__}", lambda: shown(function(*arguments)), "a scatter plot"

    yield "read, CSV", lambda: sb.read("study.csv", "labels.csv"), "read_csv"
    yield "read, h5ad", lambda: sb.read("study.h5ad"), "read_h5ad"
    yield "sed_matches", lambda: sb.sed_matches(adata), "Y"

    sed = yield "SEDClassifier.fit", lambda: sb.SEDClassifier().fit(*study), "SVC.fit"
    for name in "predict", "predict_proba", "decision_function", "class_scores", "diagnose":
        yield f"SEDClassifier.{name}", partial(getattr(sed, name), adata), "SVC.predict"
    yield "SEDClassifier.score", lambda: sed.score(*study), "SVC.predict"
    yield "SEDClassifier.explain", lambda: sed.explain(adata), "SVC.predict"
    pairs = yield "SEDClassifier.explain_class", sed.explain_class, "SVC.predict"
    yield "SEDClassifier.save", lambda: sed.save("model"), "write_h5ad"
    yield "load", lambda: sb.load("model"), "read_h5ad"
    for paper in sb.SEDNeighbors(), sb.SEDNaiveBayes(0.05):
        yield f"{type(paper).__name__}.fit", partial(paper.fit, *study), "rankdata"
        yield f"{paper}.predict, 10 samples", partial(paper.predict, few), "kendalltau"
    panel = yield "PanelClassifier.fit", lambda: sb.PanelClassifier().fit(*study), "SVC.fit"
    yield "PanelClassifier.refit", lambda: panel.refit(*study), "SVC.fit"
    yield "PanelClassifier.predict", lambda: panel.predict(adata), "SVC.predict"

    yield "pp.log2", lambda: pp.log2(adata, copy=True), "a copy and log2"
    yield "pp.quantile_normalize", lambda: pp.quantile_normalize(adata, copy=True), "rankdata"
    yield "pp.normalize_by_genes", lambda: pp.normalize_by_genes(adata, ["g1"], copy=True), "a copy"
    adata.var["symbol"] = np.arange(adata.n_vars) // 2
    yield "pp.collapse_genes", lambda: pp.collapse_genes(adata, by="symbol"), "groupby"
    yield "pp.drop_missing_genes", partial(pp.drop_missing_genes, with_gaps(adata)), "dropna"
    yield "pp.rma", lambda: pp.rma("cel", CDF), "justRMA"

    folds = yield (
        "tl.cross_validate, 5 folds",
        lambda: tl.cross_validate(*study, cv=5),
        "SVC, 5 folds",
    )
    yield "tl.classify", lambda: tl.classify(adata, sed, copy=True), "SVC.predict"
    yield "tl.search, 10 queries", lambda: tl.search(few, "study.h5ad"), "kendalltau"
    scored = yield "tl.match_scores", lambda: tl.match_scores(adata, copy=True), "Y"
    yield "tl.sed_probabilities", lambda: tl.sed_probabilities(*study, ["g1", "g2"]), "rankdata"
    title, work = "tl.accuracy_by_cutoff, 0.04 to 0.06", tl.accuracy_by_cutoff
    cutoffs = yield title, partial(work, *study, [0.04, 0.05, 0.06]), "Y"
    single = yield "tl.single_gene_accuracy", lambda: tl.single_gene_accuracy(*study, paper), "Y"
    counts = yield (
        "tl.accuracy_by_gene_count",
        lambda: tl.accuracy_by_gene_count(*study, paper),
        "Y",
    )
    for method in "variance", "balanced", "normfinder", "genorm":
        peer = "corrcoef" if method == "genorm" else "rankdata"
        yield f"tl.reference_genes, {method}", partial(tl.reference_genes, *study, method), peer
    title, work = "tl.compare_normalizations", tl.compare_normalizations
    splits = yield title, partial(work, *study), "SVC, 5 folds"
    yield "tl.paired_tests", lambda: tl.paired_tests(splits), "wilcoxon × 15"
    size = yield "tl.choose_panel_size", lambda: tl.choose_panel_size(*study), "SVC, 5 folds"
    effect = yield (
        "tl.normalization_effect",
        partial(tl.normalization_effect, *study, "a"),
        "rankdata",
    )
    title, work = "datasets.simulate, a fifth of the genes", sb.datasets.simulate
    drawn = yield title, partial(work, adata.n_vars // 5), "rankdata"
    effects = yield "tl.recover_effects, on that", lambda: tl.recover_effects(drawn), "rankdata"
    title, work = "tl.simulation_errors, a run per 20 samples", tl.simulation_errors
    errors = yield title, partial(work, adata.n_obs // 20), "SVC, 5 folds"

    yield plot(pl.confusion, folds)
    yield plot(pl.reliability, folds)
    yield plot(pl.pairs, pairs)
    yield plot(pl.panel_genes, panel, *study)
    yield plot(pl.panel_size, size)
    yield plot(pl.accuracy_by_cutoff, cutoffs)
    yield plot(pl.single_gene_accuracy, single)
    yield plot(pl.accuracy_by_gene_count, counts)
    yield plot(pl.match_scores, scored, "label")
    yield plot(pl.normalization_effect, effect)
    yield plot(pl.simulated_effects, drawn)
    yield plot(pl.array_levels, adata)
    yield plot(pl.recovered_effects, effects)
    yield plot(pl.simulation_errors, errors)
    yield plot(pl.compare_normalizations, splits)


COMMANDS = {
    f"evaluate {STUDY}": "imports and read_csv",
    f"train {STUDY} --save model": "imports and read_csv",
    "predict model study.csv": "imports and read_csv",
    f"design {STUDY}": "imports and read_csv",
    f"compare {STUDY}": "imports and read_csv",
    "search few.csv study.h5ad": "imports and read_csv",
    f"rma cel --cdf {CDF} --out arrays.h5ad": "justRMA",
    "doctor": "Rscript",
}


def write_files(adata):
    adata.to_df().T.to_csv("study.csv")
    adata[:10].to_df().T.to_csv("few.csv")
    adata.obs.to_csv("labels.csv")
    adata.write_h5ad("study.h5ad")
    Path("cel").mkdir()
    for k in range(adata.n_obs // 10):
        Path("cel", f"{k}.CEL").symlink_to(CEL / f"sample{k % 12 + 1:02}.CEL")


def measure(adata):
    """Yield a title, its seconds, its yardstick and that one's seconds."""
    write_files(adata)
    peers = {name: cache(timer) for name, timer in yardsticks(adata).items()}
    steps, results = functions(adata), [None]
    while True:
        try:
            title, work, peer = steps.send(results[-1])
        except StopIteration:
            break
        taken = seconds(lambda work=work: results.append(work()), 1)
        del results[:-1]
        yield title, min(taken, seconds(work, 3)) if taken < 2 else taken, peer, peers[peer]()
    for command, peer in COMMANDS.items():
        taken = process_seconds(COMMAND, *command.split(), repeats=2)
        yield f"sed-bioc {command.split()[0]}", taken, peer, peers[peer]()


def loaders():
    """These have one input each, which is in the cache."""
    for file in *DATA.glob("upstream/*"), DATA / "formats/geo/GSE42872_series_matrix.txt.gz":
        shutil.copyfile(file, file.name)
    for name in "chiaretti_leukemia", "beer_lung", "yeoh_leukemia", "ramaswamy_tumors", "geo":
        load = partial(getattr(sb.datasets, name), *["GSE42872"] * (name == "geo"))
        load().to_df().T.to_csv("loaded.csv")
        yield f"datasets.{name}", seconds(load), seconds(lambda: pd.read_csv("loaded.csv"))


def untimed(titles):
    folders = ["pp", "tl", "pl", "datasets"]
    public = {*sb.__all__, *(f"{f}.{name}" for f in folders for name in getattr(sb, f).__all__)}
    public |= {f"sed-bioc {name}" for name in app if not name.startswith("-")}
    does_no_work = {
        *folders,
        "InputError",
        "InputWarning",
        "settings",
        "tl.PanelSize",
        "tl.Validation",
    }
    return {n for n in public - does_no_work if not any(re.match(rf"{n}\b", t) for t in titles)}


matplotlib.use("agg")
runs = []
for shape in SHAPES:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["SED_BIOC_DATA"] = folder
        runs.append(list(measure(simulated(*shape))))
        loaded = list(loaders())
assert not untimed([title for title, *_ in runs[0] + loaded])

header("Call", "Small, s", "Large, s", "Yardstick", "Small, over it", "Large, over it")
for (title, small, peer, small_peer), (_, large, _, large_peer) in zip(*runs, strict=True):
    ratios = map(two_digits, (small / small_peer, large / large_peer))
    row(f"`{title}`", two_digits(small), two_digits(large), peer, *ratios)
header("Loader", "Seconds", "Over `read_csv` of its values")
for title, taken, peer in loaded:
    row(f"`{title}`", two_digits(taken), two_digits(taken / peer))
