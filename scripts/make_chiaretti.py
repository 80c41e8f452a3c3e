"""Rebuild the bundled leukemia study from Bioconductor's ALL (Debian: r-bioc-all)."""

import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import write_elem

TARGET = Path(__file__).parents[1] / "sed_bioc/datasets/data/chiaretti.h5ad"
EXPORT = """
suppressMessages(library(ALL)); data(ALL)
write.csv(Biobase::exprs(ALL), "values.csv"); write.csv(Biobase::pData(ALL), "samples.csv")
"""

with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["Rscript", "-e", EXPORT], cwd=folder, check=True)
    values = pd.read_csv(Path(folder, "values.csv"), index_col=0).T
    samples = pd.read_csv(Path(folder, "samples.csv"), dtype={0: str}).set_axis(values.index)

obs = pd.DataFrame(
    {
        "label": samples["mol.biol"],
        "lineage": samples["BT"].str[0],
        "stage": samples["BT"],
        "sex": samples["sex"],
    },
    dtype="category",
).assign(age=samples["age"])
# Whole numbers, shuffled byte by byte, compress far better than floats.
ten_thousandths = np.rint(values.to_numpy() * 10_000).astype(np.int32)
packing = {"compression": "gzip", "compression_opts": 9, "shuffle": True, "chunks": (128, 500)}
with h5py.File(TARGET, "w") as file:
    write_elem(file, "/", AnnData(obs=obs, var=pd.DataFrame(index=values.columns)))
    write_elem(file, "X", ten_thousandths, dataset_kwargs=packing)
print(f"Wrote {TARGET.name}: {TARGET.stat().st_size / 1e6:.2f} MB")
