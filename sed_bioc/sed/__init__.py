"""Signs of expression difference: ranks, pair kernels and the classifiers on them."""
