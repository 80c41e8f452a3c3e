# %% [markdown]
# # From CEL files to a call
#
# Can a model trained on arrays from one labelling kit call arrays from another, with no
# correction?
#
# Run `python vignettes/render.py --only 5 FOLDER SHEET CDF`, for any folder of arrays. The
# sheet's first column after the file names is the batch, and its second is the class. It needs R
# with affy. Leave out the CDF if the chip's Bioconductor package is installed.
#
# Shown here are James MacDonald's 12 HG-Focus arrays from Bioconductor's `arrays` package: a
# sensitive and an insensitive cell line, three arrays each, with each of two kits.

# %%
import sys
from itertools import permutations

import sed_bioc as sb

folder, sheet = sys.argv[1:3]
cdf = sys.argv[3] if sys.argv[3:] else None
arrays = sb.read(folder, sheet, cdf=cdf)
batch, label = arrays.obs.columns[:2]
print(arrays.obs.groupby([batch, label], observed=True).size().to_string())

values = arrays.to_df()
within = values - values.groupby(arrays.obs[batch], observed=True).transform("mean")
print(
    f"{batch} explains {1 - within.var().sum() / values.var().sum():.0%} of the variance after RMA"
)

# %% [markdown]
# RMA borrows from all arrays that it is given. To keep the test honest, each batch is processed
# by itself, and the models read the summaries without normalization.

# %%
parts = {}
for name, obs in arrays.obs.groupby(batch, observed=True):
    parts[name] = sb.pp.rma([f"{folder}/{file}" for file in obs.index], cdf)
    parts[name].obs = obs

for trained_on, tested_on in permutations(parts, 2):
    new = parts[tested_on]
    for model in sb.SEDNeighbors(), sb.PanelClassifier(), sb.SEDClassifier():
        model.fit(parts[trained_on], label, layer="unnormalized")
        right = (model.predict(new) == new.obs[label]).sum()
        print(f"{trained_on} to {tested_on}, {model}: {right} of {new.n_obs}")

# %% [markdown]
# ## One array alone

# %%
print(model.diagnose(new).round(2).to_string())
alone = sb.pp.rma(f"{folder}/{new.obs_names[0]}", cdf)
print(model.diagnose(alone).round(2).to_string())
sb.pl.pairs(model.explain(alone))

# %% [markdown]
# ## What it means
#
# Although the kit explains most of the variance, the nearest neighbour and the panel call every
# array in both directions. `SEDClassifier` does so from Affy to NuGen, and **fails the other
# way**: it calls the three sensitive arrays insensitive. It does say that something is wrong.
# Those calls have probabilities under 0.6, and every array of the new kit is flagged as
# unfamiliar.
#
# So take the flag seriously. Where two protocols will be met, train on both, with `batch=`. Six
# replicate arrays are also far too few to calibrate probabilities.
