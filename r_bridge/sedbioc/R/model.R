#' Fit a classifier that needs no normalization
#'
#' A sample is classified from the order of its genes, so no increasing transform changes its
#' call. The model survives [saveRDS()], and [sed_save()] writes a file that Python reads too.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame (whose first column
#'   may hold the gene names), a sparse matrix, an ExpressionSet or a SummarizedExperiment.
#'   Genes without names are numbered by row.
#' @param labels Each sample's class, or the name of a sample annotation. A named vector is
#'   matched by name. Samples with `NA` are left out.
#' @param model `"sed"` is the recommended classifier. The others are the SED paper's.
#' @param ... Parameters of the model. `min_gene_share = 0.5` is the least share of the model's
#'   genes that new data must have. The paper's two also take `min_variance = 0`, which keeps
#'   the gene pairs that vary at least this much across the classes, `clip` and `clip_above`.
#' @param batch For `"sed"`: each sample's study or lab, given like `labels`.
#' @param groups Each sample's patient, given like `labels`. A patient's samples stay in one
#'   fold. In `sed_fit`, only `"sed"` has folds.
#' @param assay The assay to use. The default is the first, or the one that a model was trained on.
#' @param seed The seed of random choices. By default [set.seed()] governs it.
#' @return A `sed_model`, for [predict.sed_model()].
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(1000), 50, dimnames = list(paste0("g", 1:50), paste0("s", 1:20)))
#' labels <- rep(c("tumour", "normal"), each = 10)
#' x[1:5, labels == "tumour"] <- x[1:5, labels == "tumour"] + 3
#' model <- sed_fit(x[, -1], labels[-1])
#' predict(model, x[, 1, drop = FALSE], type = "table")
#' @export
sed_fit <- function(x, labels, model = c("sed", "neighbors", "naive_bayes"), ...,
                    batch = NULL, groups = NULL, assay = NULL, seed = NULL) {
  model <- match.arg(model)
  fit_model(
    x, labels, model, assay, seed, ...,
    batch = codes_per_sample(batch, x, "batches"), groups = codes_per_sample(groups, x, "groups")
  )
}

fit_model <- function(x, labels, .kind, .assay, .seed, ...) {
  labels <- per_sample(labels, x)
  seed <- if (.kind %in% c("sed", "panel")) or_drawn(.seed)
  parts <- python(
    "fit",
    x = as_study(x, .assay), labels = as_codes(labels), kind = .kind, seed = seed, ...
  )
  new_model(parts, levels_of(labels), assay_name(x, .assay))
}

assay_name <- function(x, assay) if (is.numeric(assay)) assays_of(x)[assay] else assay

assay_for <- function(model, x, assay) {
  if (is.null(assay) && isTRUE(model$assay %in% assays_of(x))) model$assay else assay
}

# The bytes are the model. The Python object is a cache that a new R process rebuilds from them.
new_model <- function(parts, levels = parts$classes, assay = NULL) {
  model <- parts[c("call", "classes", "n_genes", "n_unlabelled", "bytes")]
  model$levels <- levels
  model$assay <- assay
  model$panel <- if (!is.null(parts$panel)) as_frame(parts$panel, levels)
  model$cache <- list2env(list(held = parts$held), parent = emptyenv())
  structure(model, class = "sed_model")
}

held <- function(model) {
  if (!inherits(model, "sed_model")) refuse("This is not a sed_model.")
  glue()
  if (reticulate::py_is_null_xptr(model$cache$held)) {
    model$cache$held <- python("revive", content = model$bytes)
  }
  model$cache$held
}

#' Call new samples
#'
#' @param object A `sed_model`.
#' @param newdata Samples in any form that [sed_fit()] takes, or one sample as a named vector.
#'   Genes are matched by name, or by position if only one side has names, with a warning.
#' @param type `"class"` for the calls, `"prob"` for the probabilities of a `"sed"` model,
#'   `"scores"` for each class's score, or `"table"` for the calls with their evidence.
#' @param ... Not used.
#' @inheritParams sed_fit
#' @return A named factor with the levels of the training labels, a samples by classes matrix,
#'   or a data frame. That has the call `predicted`, the `runner_up`, the `margin` between their
#'   scores, and `tie`. A `"sed"` model adds the call's `probability`, the `gene_share` of its
#'   genes that the data has, and `unfamiliar`: the sample is unlike the training data, so do
#'   not trust the call. One ordinary sample in twenty gets that flag too. `"class"` warns if
#'   most samples have it.
#' @inherit sed_fit examples
#' @importFrom stats predict
#' @export
predict.sed_model <- function(object, newdata, type = c("class", "prob", "scores", "table"), ...,
                              assay = NULL) {
  type <- match.arg(type)
  chkDots(...)
  study <- as_study(newdata, assay_for(object, newdata, assay))
  samples <- unlist(study$samples)
  value <- python(if (type == "class") "table" else type, model = held(object), x = study)
  if (type %in% c("prob", "scores")) {
    dimnames(value) <- list(samples, object$classes)
    return(value[, intersect(object$levels, object$classes), drop = FALSE])
  }
  table <- as_frame(value, object$levels)
  if (type == "table") return(`rownames<-`(table, samples))
  if (sum(table$unfamiliar) > length(samples) / 2) {
    warning(
      sum(table$unfamiliar), " of ", length(samples), " sample(s) are unlike the training data. ",
      "See type = \"table\".",
      call. = FALSE
    )
  }
  stats::setNames(table$predicted, samples)
}

#' @export
print.sed_model <- function(x, ...) {
  cat(x$call, "\n", sep = "")
  cat("Trained on", format(x$n_genes, big.mark = ","), "genes. Classes:", toString(x$classes), "\n")
  if (x$n_unlabelled > 0) cat("Left out", x$n_unlabelled, "without a label\n")
  if (!is.null(x$panel)) print(x$panel, digits = 3, row.names = FALSE)
  invisible(x)
}

#' Show the gene pairs behind a class or a call
#'
#' @inheritParams predict.sed_model
#' @param newdata Samples whose calls to explain. Without it, each class is explained.
#' @param n The number of pairs for each sample or class.
#' @return A data frame with the `class`, the genes `above` and `below`, the pair's `weight`, the
#'   share of training samples with that order `in_class` and `in_rest`, and a `statement`.
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(1000, 8), 50, dimnames = list(paste0("g", 1:50), paste0("s", 1:20)))
#' labels <- rep(c("tumour", "normal"), each = 10)
#' x[1:5, labels == "tumour"] <- x[1:5, labels == "tumour"] + 3
#' sed_explain(sed_fit(x, labels), x[, 1, drop = FALSE], n = 3)$statement
#' @export
sed_explain <- function(object, newdata = NULL, n = 5, assay = NULL) {
  study <- as_study(newdata, assay_for(object, newdata, assay))
  as_frame(python("explain", model = held(object), x = study, n = n), object$levels)
}

#' Share models with Python and the command line
#'
#' A model file keeps neither the order of a factor's levels nor the assay's name. [saveRDS()] does.
#'
#' @param object A `sed_model`.
#' @param file The path of a model file.
#' @return `sed_load` returns a `sed_model`, and `sed_save` its `file`, invisibly.
#' @export
sed_save <- function(object, file) {
  python("save", model = held(object), path = path.expand(file))
  invisible(file)
}

#' @rdname sed_save
#' @export
sed_load <- function(file) {
  tryCatch(new_model(python("load", path = path.expand(file))), error = function(problem) {
    hint <- if (grepl("[.]rds$", file)) " readRDS() opens what saveRDS() wrote."
    refuse(conditionMessage(problem), hint)
  })
}
