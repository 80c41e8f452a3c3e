"""Reading against GEOquery and pandas, and one prediction as a whole process."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    COMMAND,
    DATA,
    header,
    in_r,
    isolated,
    peak_mib,
    process_seconds,
    row,
    seconds,
    study,
)

import sed_bioc as sb

GEO = DATA / "formats/geo/GSE14520-GPL571_series_matrix.txt.gz"
GEOQUERY = """suppressMessages(library(GEOquery))
read <- function() system.time(getGEO(filename = commandArgs(TRUE), getGPL = FALSE))[[3]]
cat("\\n", min(replicate(3, read())))"""


def read_table(path, reader):
    read = sb.read if reader == "ours" else lambda path: pd.read_csv(path, index_col=0)
    before = peak_mib()
    return seconds(lambda: read(path), 2), before


def write_table(path, n_rows, n_columns):
    lines = [
        ",".join(f"{x:.4f}" for x in r)
        for r in np.random.default_rng(0).normal(8, 2, (50, n_columns))
    ]
    with path.open("w") as file:
        print("id", *(f"c{k}" for k in range(n_columns)), sep=",", file=file)
        file.writelines(f"r{k},{lines[k % 50]}\n" for k in range(n_rows))


if __name__ == "__main__":
    header(
        "Work", "Seconds", "Peer", "Peer's seconds", "Ours over peer", "Memory over the matrix's"
    )
    ours, (peer,) = seconds(lambda: sb.read(GEO)), in_r(GEOQUERY, GEO)
    row("Read GSE14520", ours, "GEOquery", peer, ours / peer, "")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side, shape in ("columns", (54_675, 1000)), ("rows", (1000, 54_675)):
            write_table(folder / "table.csv", *shape)
            (ours, before), peak = isolated(read_table, folder / "table.csv", "ours")
            (peer, _), _ = isolated(read_table, folder / "table.csv", "pandas")
            memory = (peak - before) / (np.prod(shape) * 8 / 2**20)
            row(
                f"Read 1,000 × 54,675, samples in {side}",
                ours,
                "`read_csv`",
                peer,
                ours / peer,
                memory,
            )

        adata = study("su159")
        adata[:1].to_df().T.to_csv(folder / "patient.csv")
        for model in sb.SEDClassifier(), sb.PanelClassifier(log2_floor=10), sb.SEDNeighbors():
            model.fit(adata[1:], "label").save(folder / "model")
            ours = process_seconds(COMMAND, "predict", folder / "model", folder / "patient.csv")
            peer = process_seconds(sys.executable, "-c", "import anndata, numba, sklearn.svm")
            row(
                f"`predict` one sample, {type(model).__name__}",
                ours,
                "the imports",
                peer,
                ours / peer,
                "",
            )
