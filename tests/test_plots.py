import io
from functools import cache

import pytest
from matplotlib.figure import Figure
from support import make_study

import sed_bioc as sb

CLASSES = ["$\\nonsense$", "_hidden", *(f"class {k}" for k in range(12))]


@cache
def arguments():
    many, two = make_study([5] * 14, 80, classes=CLASSES), make_study((10, 10))
    simulated, paper = sb.datasets.simulate(200), sb.SEDNeighbors()
    folds = sb.tl.cross_validate(many, "label", cv=3)
    return {
        "accuracy_by_cutoff": [sb.tl.accuracy_by_cutoff(two, "label")],
        "accuracy_by_gene_count": [sb.tl.accuracy_by_gene_count(two, "label", paper)],
        "single_gene_accuracy": [
            dict.fromkeys("ab", sb.tl.single_gene_accuracy(two, "label", paper))
        ],
        "match_scores": [sb.tl.match_scores(many, copy=True), "label"],
        "normalization_effect": [sb.tl.normalization_effect(two, "label", "a")],
        "simulated_effects": [simulated],
        "array_levels": [simulated],
        "recovered_effects": [sb.tl.recover_effects(simulated)],
        "simulation_errors": [sb.tl.simulation_errors(2)],
        "compare_normalizations": [sb.tl.compare_normalizations(two, "label", n_splits=3)],
        "confusion": [folds],
        "reliability": [folds],
        "pairs": [sb.SEDClassifier().fit(many, "label").explain_class(n=1)],
        "panel_genes": [sb.PanelClassifier(2, 1, "cv").fit(many, "label"), many, "label"],
        "panel_size": [
            sb.tl.choose_panel_size(two, "label", sb.PanelClassifier(method="cv"), cv=2)
        ],
    }


@pytest.mark.parametrize("name", sb.pl.__all__)
def test_each_plot_draws_on_given_axes_and_labels_them(name):
    ax = Figure().add_subplot()
    assert getattr(sb.pl, name)(*arguments()[name], ax=ax) is ax
    ax.figure.savefig(io.BytesIO())  # Fails if a label is parsed as mathematics.
    assert ax.has_data()
    assert ax.get_xlabel()
    assert ax.get_ylabel()


def test_fourteen_classes_are_all_named_and_counted():
    ax = sb.pl.match_scores(*arguments()["match_scores"], ax=Figure().add_subplot())
    assert len({text.get_text() for text in ax.get_legend().get_texts()}) == 14
    ax = sb.pl.confusion(*arguments()["confusion"], ax=Figure().add_subplot())
    assert sum(int(text.get_text()) for text in ax.texts) == 70
