"""Every public function and command, on a small and a large simulated study."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from harness import COMMAND, header, process_seconds, row, seconds
from matplotlib.figure import Figure

import sed_bioc as sb

SHAPES = [(40, 2000), (400, 20_000)]


def simulated(n_samples, n_genes):
    rng, codes = np.random.default_rng(7), np.arange(n_samples) % 4
    means = rng.normal(8, 2, n_genes) + rng.normal(0, 1, (4, n_genes)) * (
        rng.random(n_genes) < 0.05
    )
    values = (means[codes] + rng.normal(0, 0.7, (n_samples, n_genes))).round(3)
    obs = pd.DataFrame({"label": np.array([*"abcd"])[codes]}, [f"s{k}" for k in range(n_samples)])
    return AnnData(values, obs=obs, var=pd.DataFrame(index=[f"g{k}" for k in range(n_genes)]))


def drawn(plot, *arguments):
    plot(*arguments, ax=Figure().add_subplot()).figure.canvas.draw()


def functions(adata, folder):
    sed, panel = sb.SEDClassifier().fit(adata, "label"), sb.PanelClassifier().fit(adata, "label")
    bayes, neighbours = (
        sb.SEDNaiveBayes(0.05).fit(adata, "label"),
        sb.SEDNeighbors().fit(adata, "label"),
    )
    study, few, tl, pp = (adata, "label"), adata[:10].copy(), sb.tl, sb.pp
    folds, scored = tl.cross_validate(*study, cv=5), tl.match_scores(adata, copy=True)
    return {
        "read, CSV": lambda: sb.read(folder / "study.csv", folder / "labels.csv"),
        "read, h5ad": lambda: sb.read(folder / "study.h5ad"),
        "save": lambda: sed.save(folder / "model"),
        "load": lambda: sb.load(folder / "model"),
        "sed_matches": lambda: sb.sed_matches(adata),
        "SEDClassifier.fit": lambda: sb.SEDClassifier().fit(*study),
        "SEDClassifier.predict": lambda: sed.predict(adata),
        "SEDClassifier.explain": lambda: sed.explain(adata),
        "SEDClassifier.explain_class": sed.explain_class,
        "SEDNeighbors.predict, 10 samples": lambda: neighbours.predict(few),
        "SEDNaiveBayes(0.05).predict, 10 samples": lambda: bayes.predict(few),
        "PanelClassifier.fit": lambda: sb.PanelClassifier().fit(*study),
        "PanelClassifier.refit": lambda: panel.refit(*study),
        "PanelClassifier.predict": lambda: panel.predict(adata),
        "pp.log2": lambda: pp.log2(adata, copy=True),
        "pp.quantile_normalize": lambda: pp.quantile_normalize(adata, copy=True),
        "pp.normalize_by_genes": lambda: pp.normalize_by_genes(adata, ["g1", "g2"], copy=True),
        "pp.collapse_genes": lambda: pp.collapse_genes(adata),
        "pp.drop_missing_genes": lambda: pp.drop_missing_genes(adata),
        "tl.cross_validate, 5 folds": lambda: tl.cross_validate(*study, cv=5),
        "tl.classify": lambda: tl.classify(adata, sed, copy=True),
        "tl.search, 10 queries": lambda: tl.search(few, folder / "study.h5ad"),
        "tl.match_scores": lambda: tl.match_scores(adata, copy=True),
        "tl.sed_probabilities": lambda: tl.sed_probabilities(*study, ["g1", "g2"]),
        "tl.accuracy_by_cutoff, 0.04 to 0.06": lambda: tl.accuracy_by_cutoff(
            *study, [0.04, 0.05, 0.06]
        ),
        "tl.single_gene_accuracy": lambda: tl.single_gene_accuracy(*study, bayes),
        "tl.accuracy_by_gene_count": lambda: tl.accuracy_by_gene_count(*study, bayes),
        "tl.reference_genes, variance": lambda: tl.reference_genes(*study),
        "tl.reference_genes, normfinder": lambda: tl.reference_genes(*study, "normfinder"),
        "tl.reference_genes, genorm": lambda: tl.reference_genes(*study, "genorm"),
        "tl.compare_normalizations, paired_tests": lambda: tl.paired_tests(
            tl.compare_normalizations(*study)
        ),
        "tl.choose_panel_size": lambda: tl.choose_panel_size(*study),
        "tl.normalization_effect": lambda: tl.normalization_effect(*study, "a"),
        "datasets.simulate, tl.recover_effects, a quarter of the genes": lambda: tl.recover_effects(
            sb.datasets.simulate(adata.n_vars // 4)
        ),
        "pl.confusion": lambda: drawn(sb.pl.confusion, folds),
        "pl.match_scores": lambda: drawn(sb.pl.match_scores, scored, "label"),
        "pl.array_levels": lambda: drawn(sb.pl.array_levels, adata),
        "pl.panel_genes": lambda: drawn(sb.pl.panel_genes, panel, *study),
    }


STUDY = "study.csv --labels labels.csv"
COMMANDS = [
    f"evaluate {STUDY}",
    f"train {STUDY} --save model",
    "predict model study.csv",
    f"design {STUDY}",
    f"compare {STUDY}",
    "search few.csv study.h5ad",
]

times = {}
for shape, repeats in zip(SHAPES, (2, 1), strict=True):
    with tempfile.TemporaryDirectory() as name:
        folder, adata = Path(name), simulated(*shape)
        adata.to_df().T.to_csv(folder / "study.csv")
        adata[:10].to_df().T.to_csv(folder / "few.csv")
        adata.obs.to_csv(folder / "labels.csv")
        adata.write_h5ad(folder / "study.h5ad")
        for title, work in functions(adata, folder).items():
            times.setdefault(title, []).append(seconds(work, repeats))
        for command in COMMANDS:
            taken = process_seconds(COMMAND, *command.split(), repeats=repeats, cwd=folder)
            times.setdefault(f"sed-bioc {command.split()[0]}", []).append(taken)

header("Seconds", *("{:,} × {:,}".format(*shape) for shape in SHAPES))
for title, pair in times.items():
    row(f"`{title}`", *(f"{taken:.2f}" for taken in pair))
