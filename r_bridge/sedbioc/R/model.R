#' Fit a classifier that needs no normalization
#'
#' A sample is classified from the order of its genes, so no increasing transform changes its
#' call. The model survives [saveRDS()], and [sed_save()] writes a file that Python reads too.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame (whose first column
#'   may hold the gene names), a sparse matrix, an ExpressionSet or a SummarizedExperiment.
#' @param labels Each sample's class, or the name of a sample annotation. A named vector is
#'   matched by name. Samples with `NA` are left out.
#' @param model `"sed"` is the recommended classifier. The others are the SED paper's.
#' @param ... Parameters of the Python estimator, such as `min_variance` for the paper's two.
#' @param batch For `"sed"`: each sample's study or lab, given like `labels`.
#' @param groups Each sample's patient, given like `labels`. A patient's samples stay in one fold.
#' @param assay The assay to use, if not the first.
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
    batch = as_codes(per_sample(batch, x)), groups = as_codes(per_sample(groups, x))
  )
}

#' Design a diagnostic panel
#'
#' Chooses a few genes from a genome-wide study of log2 values, and freezes a rule that
#' diagnoses one sample from those genes alone.
#'
#' @inheritParams sed_fit
#' @param n_signature,n_reference The numbers of genes that diagnose and that normalize.
#' @param method `"zero_sum"`, `"variance"`, `"cv"`, `"difference"`, `"balanced"`, `"random"`,
#'   `"housekeeping"`, `"standard"`, `"genorm"` or `"normfinder"`.
#' @param ... Other parameters of Python's `PanelClassifier`, such as `include`, `exclude`,
#'   `housekeeping` and `log2_floor`.
#' @return A `sed_model`. Its element `panel` is the table for the lab.
#' @export
design_panel <- function(x, labels, n_signature = 5, n_reference = 5, method = "zero_sum", ...,
                         assay = NULL, seed = NULL) {
  fit_model(
    x, labels, "panel", assay, seed,
    n_signature = n_signature, n_reference = n_reference, method = method, ...
  )
}

fit_model <- function(x, labels, .kind, .assay, .seed, ...) {
  labels <- per_sample(labels, x)
  arguments <- list("fit", x = as_study(x, .assay), labels = as_codes(labels), kind = .kind, ...)
  new_model(do.call(python, c(arguments, seeded(.kind, .seed))), levels_of(labels))
}

seeded <- function(kind, seed) {
  if (kind %in% c("sed", "panel")) list(random_state = if (is.null(seed)) draw_seed() else seed)
}

# The bytes are the model. The Python object is a cache that a new R process rebuilds from them.
new_model <- function(parts, levels = parts$classes) {
  model <- parts[c("call", "classes", "n_genes", "n_unlabelled", "bytes")]
  model$levels <- levels
  model$panel <- if (!is.null(parts$panel)) as_frame(parts$panel, levels)
  model$cache <- list2env(list(held = parts$held), parent = emptyenv())
  structure(model, class = "sed_model")
}

held <- function(model) {
  if (!inherits(model, "sed_model")) stop("This is not a sed_model.", call. = FALSE)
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
#'   Genes are matched by name.
#' @param type `"class"` for the calls, `"prob"` for probabilities, `"scores"` for each class's
#'   score, or `"table"` for the calls with their evidence.
#' @param ... Not used.
#' @inheritParams sed_fit
#' @return A named factor with the levels of the training labels, a samples by classes matrix,
#'   or a data frame.
#' @importFrom stats predict
#' @export
predict.sed_model <- function(object, newdata, type = c("class", "prob", "scores", "table"), ...,
                              assay = NULL) {
  type <- match.arg(type)
  chkDots(...)
  study <- as_study(newdata, assay)
  samples <- unlist(study$samples)
  value <- python(if (type == "class") "table" else type, model = held(object), x = study)
  if (type %in% c("prob", "scores")) {
    dimnames(value) <- list(samples, object$classes)
    return(value[, intersect(object$levels, object$classes), drop = FALSE])
  }
  table <- as_frame(value, object$levels)
  if (type == "class") stats::setNames(table$predicted, samples) else `rownames<-`(table, samples)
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
#' @return A data frame of pairs, with the share of the class and of the rest that shows each.
#' @export
sed_explain <- function(object, newdata = NULL, n = 5, assay = NULL) {
  table <- python("explain", model = held(object), x = as_study(newdata, assay), n = n)
  as_frame(table, object$levels)
}

#' Share models with Python and the command line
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
sed_load <- function(file) new_model(python("load", path = path.expand(file)))
