import anndata
import numpy as np
import pytest
import scanpy as sc

import sed_bioc as sb


@pytest.mark.filterwarnings("ignore")
def test_label_transfer_in_scanpy(tmp_path):
    cells = sc.datasets.pbmc68k_reduced()
    model = sb.SEDClassifier().fit(cells[::2], "bulk_labels", use_raw=True)
    query = cells[1::2].copy()
    sb.tl.classify(query, model)
    query.write_h5ad(tmp_path / "query.h5ad")
    obs = anndata.read_h5ad(tmp_path / "query.h5ad").obs
    assert (obs["predicted"].astype(str) == obs["bulk_labels"]).mean() > 0.75

    counts = query.raw.to_adata()
    counts.X = counts.X.expm1().multiply(counts.obs[["n_counts"]].to_numpy() / 1e4).tocsr()
    np.testing.assert_array_equal(model.predict(counts), obs["predicted"])
