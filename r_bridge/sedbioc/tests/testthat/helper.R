# What a machine lacks is skipped, except in CI, where it fails.
need <- function(present, what) {
  if (!present) (if (nzchar(Sys.getenv("CI"))) stop else skip)(paste("needs", what))
}

need_python <- function() need(!inherits(try(glue(), silent = TRUE), "try-error"), "sed-bioc")

classes <- c("tumour", "Gr\u00f6\u00dfe", "NA")
labels <- factor(rep(classes, 8), levels = c(classes, "unused"))
set.seed(1)
x <- matrix(rnorm(60 * 24, 8 + 1:60 %% 3, 0.4), 60, dimnames = list(paste0("g", 1:60), paste0("s", 1:24)))
x <- x + 3 * outer(0:59 %/% 5 + 1, as.integer(labels), "==")
