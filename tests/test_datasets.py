import numpy as np
from support import real_study

import sed_bioc as sb


def test_the_bundled_study():
    adata = sb.datasets.chiaretti_leukemia()
    assert adata.shape == (128, 12_625)
    assert adata.obs["lineage"].value_counts().to_dict() == {"B": 95, "T": 33}


def test_the_bundled_study_equals_an_independent_copy():
    adata, copy = sb.datasets.chiaretti_leukemia(), real_study("chiaretti128")
    assert adata.obs["label"].astype(str).to_dict() == copy.obs["label"].to_dict()
    np.testing.assert_allclose(adata.X, copy[:, adata.var_names].X, atol=1e-9)
