import equations
import numpy as np
import pytest
from scipy import sparse
from support import make_study

import sed_bioc as sb

models = pytest.mark.parametrize(
    "model", [sb.SEDNeighbors(), sb.SEDNeighbors(0.01), sb.SEDNaiveBayes(), sb.SEDNaiveBayes(0.01)]
)


@pytest.fixture(params=[np.asarray, sparse.csr_matrix])
def weak(request):
    study = make_study((10, 4, 3), n_genes=20, effect=1)
    study.X = request.param(np.maximum(study.X - 7, 0).round(1))
    return study


def n_correct(study, rule, cutoff, genes=slice(None)):
    X, y = study.to_df().to_numpy(), study.obs["label"].to_numpy()
    folds = equations.leave_one_out(rule, X, y, "loo-replace", cutoff, genes)
    return sum(equations.call(scores) == label for (scores, _), label in zip(folds, y, strict=True))


def test_accuracy_by_cutoff(weak):
    table = sb.tl.accuracy_by_cutoff(weak, "label", [0.03, 0, 0.01], cv="loo-replace")
    assert len(table) == 6
    for row in table.itertuples():
        assert row.n_correct == n_correct(weak, row.model, row.min_variance)


@models
def test_single_gene_accuracy(weak, model):
    table = sb.tl.single_gene_accuracy(weak, "label", model, cv="loo-replace")
    expected = [n_correct(weak, model.rule, model.min_variance, [k]) for k in range(20)]
    assert table["n_correct"].tolist() == expected
    assert table.index.tolist() == weak.var_names.tolist()


@models
def test_accuracy_by_gene_count(weak, model):
    table = sb.tl.accuracy_by_gene_count(weak, "label", model, cv="loo-replace")
    assert table["n_correct"].to_dict() == {
        k: n_correct(weak, model.rule, model.min_variance, slice(k)) for k in (1, 2, 5, 10, 20)
    }


def test_match_scores(weak):
    scored = sb.tl.match_scores(weak, copy=True)
    X = weak.to_df().to_numpy()
    assert scored.obsp["sed_matches"][2, 5] == equations.matches(X[2], X[5]) / 400
    assert not weak.obsp


def test_sed_probabilities(weak):
    table = sb.tl.sed_probabilities(weak, "label", ["g7", "g2"])
    for label in "abc":
        expected = equations.probabilities(weak[weak.obs["label"] == label].to_df().to_numpy())
        np.testing.assert_allclose(table[label], expected[[7, 2]].ravel())
    assert sb.tl.sed_probabilities(weak, "label", "g7", "g1").index.tolist() == [("g7", "g1")]
    with pytest.raises(sb.InputError, match="lacks these genes: 'x'"):
        sb.tl.sed_probabilities(weak, "label", ["g7", "x"])


def test_classify_writes_the_call_and_the_parameters(study):
    new = make_study(seed=1)
    assert sb.tl.classify(new, sb.SEDNeighbors(0.02).fit(study, "label"), key_added="sed") is None
    assert new.obs["sed"].tolist() == new.obs["label"].tolist()
    assert (new.obs["sed_margin"] > 0).all()
    assert new.uns["sed"]["params"]["min_variance"] == 0.02
