# The comparison of Jaeger and Spang (Figure 5) in plain R, sharing no code with sed_bioc.
# It is the test oracle and the speed peer.
#
# Usage: Rscript paper_protocol.R FOLDER N_SIGNATURE N_REFERENCE
# FOLDER has values.tsv (genes x samples, log2), labels.txt (two classes), folds.tsv (a row per
# split: 0 for a training sample, else its fold in the test half) and random.tsv (a row of genes
# per split). It gets results.tsv, and the time of the protocol alone is printed.

library(e1071)
library(preprocessCore)

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
n_signature <- as.integer(arguments[2])
n_reference <- as.integer(arguments[3])
values <- as.matrix(read.delim("values.tsv", row.names = 1))
labels <- factor(readLines("labels.txt"))
all_folds <- as.matrix(read.delim("folds.tsv", header = FALSE))
random <- as.matrix(read.delim("random.tsv", header = FALSE))
controls <- which(rownames(values) %in% c(
  "AFFX-HSAC07/X00351_3_at", "AFFX-HUMGAPDH/M33197_3_at", "AFFX-HUMISGF3A/M97935_3_at",
  "AFFX-HUMRGE/M10098_3_at", "AFFX-HUMTFRR/M11507_3_at", "AFFX-M27830_3_at"
))

balance <- function(centred, signature) {
  chosen <- signature
  squares <- rowSums(centred^2)
  for (step in seq_len(n_reference)) {
    cost <- squares + 2 * centred %*% colSums(centred[chosen, , drop = FALSE])
    cost[chosen] <- Inf
    chosen <- c(chosen, which.min(cost))
  }
  setdiff(chosen, signature)
}

design <- function(raw, y, random_genes) {
  x <- normalize.quantiles(raw)
  first <- y == levels(y)[1]
  centred <- x - rowMeans(x)
  total <- rowSums(centred^2)
  gap <- rowMeans(x[, first]) - rowMeans(x[, !first])
  within <- total - gap^2 * sum(first) * sum(!first) / length(y)
  signature <- order(-abs(gap) / sqrt(within))[seq_len(n_signature)]
  lowest <- function(score) order(replace(score, signature, Inf))[seq_len(n_reference)]
  list(signature = signature, references = list(
    standard = integer(), housekeeping = setdiff(controls, signature), random = random_genes,
    variance = lowest(total), cv = lowest(sqrt(total) / abs(rowMeans(x))),
    difference = lowest(abs(gap)), balanced = balance(centred, signature)
  ))
}

normalize <- function(raw, method, signature, reference, frozen_on = raw) {
  if (method == "standard") {
    target <- normalize.quantiles.determine.target(frozen_on[signature, ])
    return(t(normalize.quantiles.use.target(raw[signature, ], target)))
  }
  if (method == "balanced") reference <- c(signature, reference)
  t(raw[signature, ]) - colMeans(raw[reference, , drop = FALSE])
}

call_samples <- function(x, y, new) {
  predict(suppressWarnings(svm(x, y, kernel = "linear", fitted = FALSE)), new)
}

one_split <- function(split) {
  folds <- all_folds[split, ]
  train <- values[, folds == 0]
  test <- values[, folds > 0]
  known <- labels[folds == 0]
  truth <- labels[folds > 0]
  folds <- folds[folds > 0]
  panel <- design(train, known, match(random[split, ], rownames(values)))
  do.call(rbind, lapply(names(panel$references), function(method) {
    cut <- function(raw, ...) {
      normalize(raw, method, panel$signature, panel$references[[method]], ...)
    }
    x <- cut(test)
    calls <- truth
    for (fold in unique(folds)) {
      out <- folds == fold
      calls[out] <- call_samples(x[!out, ], truth[!out], x[out, , drop = FALSE])
    }
    frozen <- call_samples(cut(train), known, cut(test, frozen_on = train))
    genes <- rownames(values)[c(panel$signature, panel$references[[method]])]
    data.frame(
      split = split - 1, method, genes = paste(genes, collapse = " "),
      accuracy = mean(calls == truth), frozen_accuracy = mean(frozen == truth),
      calls = paste(as.integer(calls) - 1, collapse = " ")
    )
  }))
}

seconds <- system.time(results <- lapply(seq_len(nrow(all_folds)), one_split))[["elapsed"]]
write.table(do.call(rbind, results), "results.tsv", sep = "\t", row.names = FALSE)
cat(seconds)
