# %% [markdown]
# # Label transfer in a scanpy workflow
#
# Can the cell types of a reference be carried to new cells, whatever their normalization?
#
# Run `python vignettes/render.py --only 7`. It needs scanpy, which ships these 700 blood cells of
# Zheng et al. (2017). Their `X` is scaled gene by gene, which sed-bioc refuses, so we read the
# sparse `.raw`.

# %%
import scanpy as sc

import sed_bioc as sb

cells = sc.datasets.pbmc68k_reduced()
reference, query = cells[::2].copy(), cells[1::2].copy()

model = sb.SEDClassifier().fit(reference, "bulk_labels", use_raw=True)
sb.tl.classify(query, model)
right = query.obs["predicted"].astype(str) == query.obs["bulk_labels"]
sure = query.obs["predicted_probability"] > 0.9
print(f"{right.mean():.1%} right; of the {sure.sum()} calls above 0.9, {right[sure].mean():.1%}")
# Paul Tol's muted colours, which are safe for the colour-blind, and black.
palette = ["#332288", "#88CCEE", "#44AA99", "#117733", "#999933"]
palette += ["#000000", "#CC6677", "#882255", "#AA4499", "#DDCC77"]
umap = sc.pl.umap(query, color="predicted", palette=palette, size=80, show=False)
umap.figure.set(size_inches=(8, 4), layout_engine="constrained")

# %% [markdown]
# ## Counts give the same calls
#
# Undoing the logarithm and the scaling to a common depth changes no order within a cell.

# %%
counts = query.raw.to_adata()
counts.X = counts.X.expm1().multiply(counts.obs[["n_counts"]].to_numpy() / 1e4).tocsr()
print("Identical calls:", (model.predict(counts) == query.obs["predicted"]).all())

# %% [markdown]
# ## Where it errs, and what it goes by

# %%
sb.pl.confusion(sb.tl.cross_validate(cells, "bulk_labels", cv=5, use_raw=True))
print(*model.explain_class("CD19+ B", n=3)["statement"], sep="\n")
hits = sb.tl.search(query[:1], reference, k=3, use_raw=True, reference_use_raw=True)
print(hits[["query", "reference", "score", "bulk_labels"]].round(3).to_string(index=False))

# %% [markdown]
# ## What it means
#
# About four cells in five get their label, from counts or from log-normalized values alike, and
# the probability tells which calls to trust. The errors lie mostly among the T-cell types, and
# between dendritic cells and monocytes. [The benchmarks](../docs/benchmarks.md) set this beside
# SingleR.
