import numpy as np
import pytest
from anndata import AnnData
from support import require_r, rscript

import sed_bioc as sb


@pytest.mark.r
def test_quantile_normalization_equals_preprocesscore(rng, tmp_path):
    require_r("preprocessCore")
    values = np.maximum(rng.normal(size=(7, 200)).round(1), -0.5)
    values[0] = 3
    np.savetxt(tmp_path / "x", values.T)
    code = "write(preprocessCore::normalize.quantiles(as.matrix(read.table('x'))), 'y', 1)"
    rscript("-e", "options(digits = 17)", "-e", code, cwd=tmp_path)
    normalized = sb.pp.quantile_normalize(AnnData(values), copy=True).X
    np.testing.assert_allclose(normalized.ravel(), np.loadtxt(tmp_path / "y"), atol=1e-12)


def test_ties_get_the_target_at_their_average_rank():
    adata = AnnData(np.array([[0, 0, 0, 9], [2, 4, 20, 31]]))
    sb.pp.quantile_normalize(adata)
    assert adata.X.tolist() == [[2, 2, 2, 20], [1, 2, 10, 20]]


@pytest.mark.parametrize(
    ("values", "floor", "expected"),
    [([0.25, 8], None, [-2, 3]), ([-5, 8], None, [0, 3]), ([1, 8, np.nan], 4, [2, 3, np.nan])],
)
def test_log2(values, floor, expected):
    adata = AnnData(np.array([values]))
    sb.pp.log2(adata, floor=floor)
    np.testing.assert_array_equal(adata.X[0], expected)
    with pytest.raises(sb.InputError, match="already"):
        sb.pp.log2(adata)


def test_log2_does_not_erase_small_quantities():
    with pytest.raises(sb.InputError, match="floor="):
        sb.pp.log2(AnnData(np.array([[0, 0.1, 0.2]])))


@pytest.mark.filterwarnings("ignore::anndata.ImplicitModificationWarning")
def test_a_view_does_not_change_its_parent(study):
    before = study.X.copy()
    sb.pp.log2(study[:5])
    np.testing.assert_array_equal(study.X, before)
