"""Each function of the R package beside the same call in Python, on the studies of the tour."""

import sys
import tempfile
from pathlib import Path

from harness import SHAPES, header, in_r, process_seconds, row, seconds, simulated, two_digits

import sed_bioc as sb

SETUP = """library(sedbioc); a <- commandArgs(TRUE); n <- as.integer(a[2:3]); file <- tempfile()
x <- matrix(readBin(a[1], "double", prod(n)), n[2])
dimnames(x) <- list(paste0("g", 1:n[2] - 1), paste0("s", 1:n[1] - 1))
y <- rep_len(letters[1:5], n[1])
model <- sed_fit(x, y); panel <- design_panel(x, y); invisible(sed_save(model, file))
best <- function(call) {
  once <- function() {
    start <- Sys.time(); eval(call); as.numeric(Sys.time() - start, units = "secs")
  }
  first <- once()
  min(first, if (first < 2) replicate(4, once()))
}
cat(vapply(expression(%s), best, numeric(1)))"""
FIRST_CALL = {
    "Rscript": "sedbioc::sed_fit(matrix(rnorm(1000), 50), rep(1:2, 10))",
    sys.executable: "import numpy, sed_bioc as sb; "
    "sb.SEDClassifier().fit(numpy.random.rand(20, 50), [1, 2] * 10)",
}


def calls(adata, file):
    study = adata, "label"
    model, panel = sb.SEDClassifier().fit(*study), sb.PanelClassifier().fit(*study)
    return {
        "sed_matches(x)": lambda: sb.sed_matches(adata),
        "sed_fit(x, y)": lambda: sb.SEDClassifier().fit(*study),
        "predict(model, x)": lambda: model.diagnose(adata),
        "sed_explain(model, x)": lambda: model.explain(adata),
        "sed_cross_validate(x, y, cv = 5)": lambda: sb.tl.cross_validate(*study, cv=5),
        "design_panel(x, y)": lambda: sb.PanelClassifier().fit(*study),
        "refit_panel(panel, x, y)": lambda: panel.refit(*study),
        "reference_genes(x)": lambda: sb.tl.reference_genes(adata),
        "compare_normalizations(x, y)": lambda: sb.tl.compare_normalizations(*study),
        "sed_save(model, file)": lambda: model.save(file),
        "sed_load(file)": lambda: sb.load(file),
    }


cells = {}
for shape in SHAPES:
    with tempfile.TemporaryDirectory() as folder:
        adata, values = simulated(*shape), Path(folder, "values")
        adata.X.tofile(values)
        work = calls(adata, Path(folder, "model"))
        for call, from_r in zip(work, in_r(SETUP % ", ".join(work), values, *shape), strict=True):
            from_python = seconds(work[call], 5 if from_r < 2 else 1)
            cells.setdefault(call, []).extend([from_r, from_r / from_python])

header("Call", "Small, s", "Over Python", "Large, s", "Over Python")
for call, figures in cells.items():
    row(f"`{call}`", *map(two_digits, figures))
from_r, from_python = (
    process_seconds(program, "-e" if program == "Rscript" else "-c", code)
    for program, code in FIRST_CALL.items()
)
row("A new process that fits 20 × 50", two_digits(from_r), two_digits(from_r / from_python), "", "")
