"""Data and R for the tests. What a machine lacks is skipped, except in CI, where it fails."""

import os
import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"


def require(condition, what):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(path):
    require(DATA.is_dir(), "the public studies in ../shared/data")
    return DATA / path


@cache
def _has_r_package(name):
    probe = ["Rscript", "-e", f"quit(status = !nzchar(system.file(package = '{name}')))"]
    return shutil.which("Rscript") and subprocess.run(probe, capture_output=True).returncode == 0


def require_r(*packages):
    for name in packages:
        require(_has_r_package(name), f"R with the package {name}")


def require_bridge(*packages):
    require(find_spec("rpy2"), "rpy2: pip install '.[r]'")
    require_r(*packages)


def rscript(*arguments, cwd=None):
    done = subprocess.run(
        ["Rscript", *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def _load(name):
    values = pd.read_csv(shared(f"studies/{name}.expr.tsv.xz"), sep="\t", index_col=0).T
    obs = pd.read_csv(shared(f"studies/{name}.samples.tsv"), sep="\t", dtype={"sample": str})
    return AnnData(values.astype(float), obs=obs.set_index("sample").rename_axis(None))


def real_study(name):
    """A public study, read by pandas and not by the code under test."""
    return _load(name).copy()


def panel_study(name, positive, keep=None):
    """A public study on the log2 scale, with one class against the others."""
    adata = real_study(name)
    adata = adata[adata.obs.eval(keep)].copy() if keep else adata
    adata.X = np.log2(np.maximum(adata.X, 10)) if adata.X.max() > 50 else adata.X
    adata.obs["label"] = np.where(adata.obs["label"] == positive, positive, "other")
    return adata


def make_study(sizes=(8, 8, 8), n_genes=60, effect=3.0, seed=0, classes=("a", "b", "c")):
    """Each class has five raised genes of its own, and each sample an offset."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    levels = np.random.default_rng(n_genes).uniform(6, 10, n_genes)
    values = (
        levels + rng.normal(0, 0.4, (len(codes), n_genes)) + rng.normal(0, 0.5, (len(codes), 1))
    )
    values += effect * (np.arange(n_genes) // 5 == codes[:, None])
    obs = pd.DataFrame({"label": np.array(classes)[codes]}, [f"s{k}" for k in range(len(codes))])
    return AnnData(values, obs=obs, var=pd.DataFrame(index=[f"g{k}" for k in range(n_genes)]))
