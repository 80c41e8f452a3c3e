"""The SED paper's methods against pcaPP::cor.fk and scipy's kendalltau."""

import os
import sys
import tempfile

import numpy as np
from harness import (
    COMMAND,
    DATA,
    header,
    in_r,
    isolated,
    kendall_seconds,
    process_seconds,
    row,
    seconds,
    study,
)

import sed_bioc as sb

COR_FK = """x <- as.matrix(read.delim(commandArgs(TRUE), row.names = 1))
cat(system.time(pcaPP::cor.fk(x))[[3]])"""
COMPILE = "import sed_bioc as sb, numpy as np; sb.tl.accuracy_by_cutoff(np.eye(4), [0, 0, 1, 1])"


def leave_one_out(model):
    return lambda adata: sb.tl.cross_validate(adata, "label", model, "loo-replace")


WORK = {
    "Leave-one-out, neighbours at 0.05": leave_one_out(sb.SEDNeighbors(0.05)),
    "Leave-one-out, naive Bayes at 0.05": leave_one_out(sb.SEDNaiveBayes(0.05)),
    "Leave-one-out, naive Bayes unfiltered": leave_one_out(sb.SEDNaiveBayes()),
    "Table 1, nine cutoffs": lambda adata: sb.tl.accuracy_by_cutoff(
        adata, "label", cv="loo-replace"
    ),
    "Figure 1, neighbours": lambda adata: sb.tl.single_gene_accuracy(
        adata, "label", sb.SEDNeighbors(0.05)
    ),
    "Figure 1, naive Bayes": lambda adata: sb.tl.single_gene_accuracy(
        adata, "label", sb.SEDNaiveBayes(0.06)
    ),
}


def timed(name, shape=None):
    adata, rng = study("su159"), np.random.default_rng(0)
    WORK[name](adata[:, :2000])
    if shape:
        rows, columns = (np.arange(n) % own for n, own in zip(shape, adata.shape, strict=True))
        values = adata.X[rows][:, columns] * rng.lognormal(0, 0.1, shape)
        adata = type(adata)(values, obs={"label": adata.obs["label"].to_numpy()[rows]})
    return seconds(lambda: WORK[name](adata), 1)


if __name__ == "__main__":
    header("`sed_matches`", "Seconds", "`cor.fk` seconds", "Times faster")
    for name in "chiaretti128", "su159":
        adata = study(name)
        (peer,) = in_r(COR_FK, DATA / f"studies/{name}.expr.tsv.xz")
        ours = seconds(lambda adata=adata: sb.sed_matches(adata), 5)
        row(name, ours, peer, peer / ours)

    y = kendall_seconds(adata.X)
    header(f"On su159, where Y = {y:.1f} s", "Seconds", "Y over it", "Peak MiB")
    for name in WORK:
        ours, peak = isolated(timed, name)
        row(name, ours, y / ours, peak)

    header("Larger", "Shape", "Seconds", "Peak MiB")
    names = list(WORK)
    for name, shape in (
        (names[1], (159, 54_675)),
        (names[4], (159, 54_675)),
        (names[0], (1590, 12_533)),
    ):
        row(name, "{:,} × {:,}".format(*shape), *isolated(timed, name, shape))

    header("Start-up", "Seconds")
    row("`sed-bioc --help`", process_seconds(COMMAND, "--help"))
    with tempfile.TemporaryDirectory() as empty:
        options = {"repeats": 1, "env": os.environ | {"NUMBA_CACHE_DIR": empty}}
        for state in "compiling the kernels", "with the kernels cached":
            row(
                f"A process that runs both classifiers, {state}",
                process_seconds(sys.executable, "-c", COMPILE, **options),
            )
