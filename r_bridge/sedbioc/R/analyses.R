#' Cross-validate a classifier
#'
#' Genes and parameters are chosen within each training fold.
#'
#' @inheritParams sed_fit
#' @param model One of the models of [sed_fit()], or `"panel"`.
#' @param cv A number of stratified folds, `"loo"`, the SED paper's `"loo-replace"`, or each
#'   sample's fold, given like `labels`.
#' @return A `sed_validation`: a list of `predictions`, `accuracy`, its 95% `interval`,
#'   `balanced_accuracy`, `by_class` and `confusion`.
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(1000, 8), 50, dimnames = list(paste0("g", 1:50), paste0("s", 1:20)))
#' labels <- rep(c("tumour", "normal"), each = 10)
#' x[1:5, labels == "tumour"] <- x[1:5, labels == "tumour"] + 3
#' sed_cross_validate(x, labels, cv = 5)
#' @export
sed_cross_validate <- function(x, labels, model = c("sed", "neighbors", "naive_bayes", "panel"),
                               ..., cv = "loo", batch = NULL, groups = NULL, assay = NULL,
                               seed = NULL) {
  if (!is.character(model)) refuse("model is the name of a kind of model, such as \"panel\".")
  model <- match.arg(model)
  labels <- per_sample(labels, x)
  is_scheme <- length(cv) == 1 && (is.numeric(cv) || cv %in% c("loo", "loo-replace"))
  result <- python(
    "cross_validate",
    x = as_study(x, assay), labels = as_codes(labels), kind = model, seed = or_drawn(seed),
    cv = if (is_scheme) cv else codes_per_sample(cv, x, "folds"),
    batch = codes_per_sample(batch, x, "batches"), groups = codes_per_sample(groups, x, "groups"),
    ...
  )
  result$predictions <- as_frame(result$predictions, levels_of(labels))
  result$by_class <- as_frame(result$by_class, levels_of(labels))
  present <- intersect(levels_of(labels), as.character(labels))
  result$confusion <- table(lapply(result$predictions[c("label", "predicted")], factor, present))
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
#' @param ... `signature` names the genes to be normalized, `exclude` genes to keep out, and
#'   `housekeeping` the genes of that method.
#' @return A data frame of genes, best first, with their `score` and mean `level`.
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(200, 8, 1:10), 10, dimnames = list(paste0("g", 1:10), NULL))
#' reference_genes(x / 5, method = "genorm", n = 3)
#' @export
reference_genes <- function(x, labels = NULL, method = "variance", n = 10, ...,
                            assay = NULL, seed = NULL) {
  as_frame(python(
    "reference_genes",
    x = as_study(x, assay), labels = codes_per_sample(labels, x), method = method, n = n,
    seed = or_drawn(seed), ...
  ))
}

#' Compare ways to normalize a panel
#'
#' Designs panels on half of a study and tests them on the other half, as in Figure 5 of Jaeger
#' and Spang (2006).
#'
#' @inheritParams design_panel
#' @inheritParams sed_fit
#' @param methods Methods of [design_panel()]. The default is the paper's seven, without
#'   `"housekeeping"` if there are no such genes. `"zero_sum"` is not among them.
#' @param n_splits How many times to split the study.
#' @return A data frame with a row for each `split` and `method`. `accuracy` is the paper's
#'   cross-validation within the test half, and `frozen_accuracy` is that of the frozen rule.
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(1000, 8), 50, dimnames = list(paste0("g", 1:50), paste0("s", 1:20)))
#' labels <- rep(c("tumour", "normal"), each = 10)
#' x[1:5, labels == "tumour"] <- x[1:5, labels == "tumour"] + 3
#' splits <- compare_normalizations(x, labels, methods = c("standard", "zero_sum"), n_splits = 5)
#' boxplot(frozen_accuracy ~ method, splits)
#' @export
compare_normalizations <- function(x, labels, n_signature = 5, n_reference = 5, methods = NULL,
                                   n_splits = 100, ..., groups = NULL, assay = NULL, seed = NULL) {
  as_frame(python(
    "compare",
    x = as_study(x, assay), labels = codes_per_sample(labels, x), n_signature = n_signature,
    n_reference = n_reference, methods = methods, n_splits = n_splits,
    groups = codes_per_sample(groups, x, "groups"), seed = or_drawn(seed), ...
  ))
}
