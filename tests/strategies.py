"""Small random studies that are rich in ties, negative values, zeros and tiny classes."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

containers = st.sampled_from([np.asarray, sparse.csr_array, sparse.csc_matrix])
cutoffs = st.sampled_from([0, 0.005, 1 / 64, 1 / 36, 0.04, 0.0625])


@st.composite
def studies(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sizes = draw(st.lists(st.sampled_from([1, 2, 3, 8, 9, 10, 34]), min_size=2, max_size=3))
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    n_genes = draw(st.sampled_from([2, 7, 33, 64, 129]))
    X = rng.normal(size=(len(y), n_genes)) + rng.normal(size=(len(sizes), n_genes))[y]
    X = X.round(draw(st.sampled_from([0, 1, 12])))
    X *= rng.random(X.shape) < draw(st.sampled_from([0.03, 0.2, 0.2, 0.6, 1]))
    if draw(st.booleans()):
        X = np.abs(X)
    if draw(st.booleans()):
        X[0] = draw(st.sampled_from([-1, 0, 3]))
    return X, y
