# Knit the R vignette. Usage: Rscript vignettes/render.R [FOLDER]

here <- normalizePath(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))))
setwd(c(commandArgs(trailingOnly = TRUE), here)[1])
knitr::opts_chunk$set(error = FALSE, comment = "", fig.path = "figures/6_from_r_", dpi = 90)
invisible(knitr::knit(file.path(here, "6_from_r.Rmd"), "6_from_r.md", quiet = TRUE))
