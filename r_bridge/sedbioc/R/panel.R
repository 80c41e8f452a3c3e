#' Design a diagnostic panel
#'
#' Chooses a few genes from a genome-wide study of log2 values, and freezes a rule that
#' diagnoses one sample from those genes alone. On another platform, the rule needs
#' [refit_panel()].
#'
#' @inheritParams sed_fit
#' @param n_signature,n_reference The numbers of genes that diagnose and that normalize. With
#'   more than two classes, each class but the last gets this many.
#' @param method `"zero_sum"` lets all genes diagnose, with weights that sum to zero. The others
#'   give the signature to a linear SVM, and differ in the reference genes: those of least
#'   `"variance"`, `"cv"` or `"difference"` between the classes, those that make the panel
#'   `"balanced"`, `"random"` ones, your `"housekeeping"` list, the choice of `"genorm"` or
#'   `"normfinder"`, or none for `"standard"`.
#' @param ... `include` and `exclude` name genes to force in and to keep out. `housekeeping`
#'   names the genes of that method. With `log2_floor`, values are linear, and the model takes
#'   `log2(pmax(x, log2_floor))` itself. `engine = "e1071"` needs rpy2 in the Python environment.
#' @return A `sed_model`. Its element `panel` is the table for the lab: each `gene`, the class
#'   that it `detects`, its `role`, its `direction` and `log2_fold_change` in that class, its
#'   mean `level` and its `weight`.
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' x <- matrix(rnorm(1000, 8), 50, dimnames = list(paste0("g", 1:50), paste0("s", 1:20)))
#' labels <- rep(c("tumour", "normal"), each = 10)
#' x[1:5, labels == "tumour"] <- x[1:5, labels == "tumour"] + 3
#' panel <- design_panel(x, labels, n_signature = 3, n_reference = 2)
#' on_qpcr <- x[panel$panel$gene, ] + rnorm(5, -30)
#' predict(refit_panel(panel, on_qpcr[, -1], labels[-1]), on_qpcr[, 1])
#' @export
design_panel <- function(x, labels, n_signature = 5, n_reference = 5, method = "zero_sum", ...,
                         assay = NULL, seed = NULL) {
  fit_model(
    x, labels, "panel", assay, seed,
    n_signature = n_signature, n_reference = n_reference, method = method, ...
  )
}

#' Carry a panel to another platform
#'
#' Each assay adds its own constant to each gene. This keeps the panel's genes and their roles,
#' and learns the rule anew from labelled samples of every class. Negate Ct values first, since a
#' panel reads higher as more.
#'
#' @inheritParams sed_fit
#' @param object A panel from [design_panel()].
#' @param log2_floor For linear values, their detection limit. The default is for log2 values.
#' @return A new `sed_model`.
#' @inherit design_panel examples
#' @export
refit_panel <- function(object, x, labels, log2_floor = NULL, assay = NULL) {
  parts <- python(
    "refit",
    model = held(object), x = as_study(x, assay), labels = codes_per_sample(labels, x),
    log2_floor = log2_floor
  )
  new_model(parts, object$levels, assay_name(x, assay))
}
