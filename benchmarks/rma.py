"""RMA against justRMA, with R started and the chip definition loaded on both sides."""

import tempfile
from pathlib import Path

from harness import DATA, header, in_r, isolated, peak_mib, row, seconds

import sed_bioc as sb

CDF = DATA / "cel/cdf/hgfocuscdf.rda"
JUST_RMA = """suppressMessages(library(affy)); a <- commandArgs(TRUE); load(a[1])
files <- list.files(a[2], full.names = TRUE)
once <- function(normalize) {
  justRMA(filenames = files, celfile.path = NULL, cdfname = "hgfocuscdf", normalize = normalize)
}
work <- function() system.time(lapply(c(TRUE, FALSE)[seq_len(a[3])], once))[[3]]
best <- min(replicate(3, work()))
peak <- as.numeric(gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
cat("\\n", best, peak / 1024)"""


def ours(folder, both):
    from r_bridge._session import session

    best = seconds(lambda: sb.pp.rma(folder, CDF, unnormalized=both))
    return best, peak_mib(session()._process.pid)


if __name__ == "__main__":
    header(
        "Arrays", "Layers", "Seconds", "R seconds", "Over R", "MiB, Python + R", "R's MiB", "Over R"
    )
    arrays = sorted((DATA / "cel/hgfocus_12").glob("*.CEL"))
    for n in 12, 120:
        with tempfile.TemporaryDirectory() as folder:
            for k in range(n):
                Path(folder, f"{k}.CEL").symlink_to(arrays[k % 12])
            for n_layers in 1, 2:
                (best, in_bridge), in_python = isolated(ours, folder, n_layers == 2)
                peer, peak = in_r(JUST_RMA, CDF, folder, n_layers)
                memory = f"{in_python:.0f} + {in_bridge:.0f}"
                row(
                    n,
                    n_layers,
                    best,
                    peer,
                    best / peer,
                    memory,
                    peak,
                    (in_python + in_bridge) / peak,
                )
