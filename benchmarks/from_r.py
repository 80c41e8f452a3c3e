"""The same calls from R and from Python, on su159. Needs the R package and its Python."""

from harness import DATA, header, in_r, row, seconds, study

import sed_bioc as sb

CODE = """library(sedbioc); stem <- commandArgs(TRUE)[1]
x <- as.matrix(read.delim(paste0(stem, ".expr.tsv.xz"), row.names = 1, check.names = FALSE)) + 0
y <- read.delim(paste0(stem, ".samples.tsv"))$label
cat(min(replicate(7, system.time(%s, gcFirst = FALSE)[[3]])))"""
adata = study("su159")
CALLS = {
    "sed_matches(x)": lambda: sb.sed_matches(adata),
    "sed_fit(x, y)": lambda: sb.SEDClassifier().fit(adata, "label"),
    "predict(sed_fit(x, y), x)": lambda: sb.SEDClassifier().fit(adata, "label").predict(adata),
    "sed_cross_validate(x, y, cv = 5)": lambda: sb.tl.cross_validate(adata, "label", cv=5),
    "design_panel(x, y, log2_floor = 10)": lambda: sb.PanelClassifier(log2_floor=10).fit(
        adata, "label"
    ),
}

header("Call", "R seconds", "Python seconds", "Ratio")
for call, work in CALLS.items():
    (from_r,), from_python = in_r(CODE % call, DATA / "studies/su159"), seconds(work, 7)
    row(f"`{call}`", from_r, from_python, from_r / from_python)
