#' Cross-validate a classifier
#'
#' Genes and parameters are chosen within each training fold.
#'
#' @inheritParams sed_fit
#' @param model One of the models of [sed_fit()], or `"panel"`.
#' @param cv A number of stratified folds, `"loo"`, the SED paper's `"loo-replace"`, or each
#'   sample's fold.
#' @return A `sed_validation`: a list of `predictions`, `accuracy`, its 95% `interval`,
#'   `balanced_accuracy`, `by_class` and `confusion`.
#' @export
sed_cross_validate <- function(x, labels, model = c("sed", "neighbors", "naive_bayes", "panel"),
                               ..., cv = "loo", batch = NULL, groups = NULL, assay = NULL,
                               seed = NULL) {
  model <- match.arg(model)
  labels <- per_sample(labels, x)
  if (is.null(seed)) seed <- draw_seed()
  study <- as_study(x, assay)
  if (is.null(study$genes)) study$genes <- as.list(as.character(seq_len(nrow(x))))
  arguments <- list(
    "cross_validate",
    x = study, labels = as_codes(labels), kind = model, rng = seed,
    cv = if (length(cv) > 1) as_codes(per_sample(cv, x)) else cv,
    batch = as_codes(per_sample(batch, x)), groups = as_codes(per_sample(groups, x)), ...
  )
  result <- do.call(python, c(arguments, seeded(model, seed)))
  result$predictions <- as_frame(result$predictions, levels_of(labels))
  result$by_class <- as_frame(result$by_class, levels_of(labels))
  result$confusion <- table(result$predictions[c("label", "predicted")])
  structure(result, class = "sed_validation")
}

#' @export
print.sed_validation <- function(x, ...) {
  cat(x$summary, "\n")
  invisible(x)
}

#' Count the gene pairs on which samples agree
#'
#' This is equation 3 of the SED paper, over all ordered pairs of genes.
#'
#' @inheritParams sed_fit
#' @param y Other samples with the same genes. The default is `x`.
#' @return A matrix with a row for each sample of `x` and a column for each of `y`. The counts
#'   are doubles, since they can pass R's largest integer.
#' @export
sed_matches <- function(x, y = NULL, assay = NULL) {
  x <- as_study(x, assay)
  y <- as_study(y, assay)
  counts <- python("matches", x = x, y = y)
  dimnames(counts) <- list(unlist(x$samples), unlist((if (is.null(y)) x else y)$samples))
  counts
}

#' Choose reference genes
#'
#' @inheritParams sed_fit
#' @param method `"variance"`, `"cv"`, `"difference"`, `"balanced"`, `"random"`,
#'   `"housekeeping"`, `"genorm"` or `"normfinder"`. All take log2 values.
#' @param n The number of genes.
#' @param ... Other parameters of Python's `reference_genes`, such as `signature` and `exclude`.
#' @return A data frame of genes, best first, with their `score` and mean `level`.
#' @export
reference_genes <- function(x, labels = NULL, method = "variance", n = 10, ...,
                            assay = NULL, seed = NULL) {
  as_frame(python(
    "reference_genes",
    x = as_study(x, assay), labels = as_codes(per_sample(labels, x)), method = method, n = n,
    rng = if (is.null(seed)) draw_seed() else seed, ...
  ))
}

#' Compare ways to normalize a panel
#'
#' Designs panels on half of a study and tests them on the other half, as in Figure 5 of Jaeger
#' and Spang (2006).
#'
#' @inheritParams design_panel
#' @inheritParams sed_fit
#' @param methods Methods of [design_panel()]. The default is the paper's seven.
#' @param n_splits How many times to split the study.
#' @return A data frame with a row for each `split` and `method`. `accuracy` is the paper's
#'   cross-validation within the test half, and `frozen_accuracy` is that of the frozen rule.
#' @export
compare_normalizations <- function(x, labels, n_signature = 5, n_reference = 5, methods = NULL,
                                   n_splits = 100, ..., groups = NULL, assay = NULL, seed = NULL) {
  as_frame(python(
    "compare",
    x = as_study(x, assay), labels = as_codes(per_sample(labels, x)), n_signature = n_signature,
    n_reference = n_reference, methods = methods, n_splits = n_splits,
    groups = as_codes(per_sample(groups, x)), rng = if (is.null(seed)) draw_seed() else seed, ...
  ))
}
