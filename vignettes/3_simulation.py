# %% [markdown]
# # The simulation: which normalization recovers the true effects?
#
# In real data nobody knows the true effects. So Jaeger and Spang (2006) simulated 3,000
# correlated genes on 25 + 25 arrays, each with its own scale and offset. The signature is ten
# genes that are all raised in class A.
#
# Run `python vignettes/render.py --only 3`. We follow the paper's recipe with other random
# numbers, and take the signature by signed effect, since the paper calls it unbalanced.
#
# ## The data (Figure 2)

# %%
import sed_bioc as sb

simulated = sb.datasets.simulate()
sb.pl.simulated_effects(simulated)
sb.pl.array_levels(simulated[simulated.obs["split"] == "train"])

# %% [markdown]
# ## One run (Figure 3)
#
# Ten reference genes are chosen on the training set, and the signature is measured on the test
# set. The goal is what normalizing the whole array gives.

# %%
effects = sb.tl.recover_effects(simulated)
sb.pl.recovered_effects(effects[["whole_array", "random", "standard"]])
sb.pl.recovered_effects(effects.drop(columns="standard"))

# %% [markdown]
# ## Thirty runs (Figure 4)
#
# The paper measures the distance from the true effects, `population_error`. Part of that is the
# scale that all arrays share, which no method can know. So we also give `squared_error`, the
# distance from what normalizing the whole array gives.

# %%
errors = sb.tl.simulation_errors(30)
print(errors.groupby("method")[["population_error", "squared_error"]].mean().round(2))
for value in "population_error", "squared_error":
    tests = sb.tl.paired_tests(errors, value).query("other == 'balanced'")
    print("", value, tests.to_string(index=False, float_format="%.2g"), sep="\n")
    sb.pl.simulation_errors(errors, value)

# %% [markdown]
# ## What it means
#
# | Is `balanced` closer to the true effects than | The paper | Here |
# |---|---|---|
# | `standard` | yes, p < 1e-7 | yes, p = 2e-9 |
# | `random` | yes, p < 0.012 | yes, p = 2e-6 |
# | `cv` | yes, p < 0.012 | yes, p = 0.02 |
# | `difference` | yes, p < 0.012 | yes, p = 0.03 |
# | `variance` | not significantly, p = 0.17 | yes, p = 0.03 |
#
# - **Replicates.** The standard protocol destroys the signal, random reference genes recover most
#   of it, and chosen ones nearly all. Balanced signatures come closest to the true effects.
# - **Depends on the yardstick.** Against the whole array's normalization, balanced signatures are
#   no better than `variance` or `difference`.
