# From R's containers to what the Python side expects, and back.

as_values <- function(x, assay = NULL) {
  if (methods::is(x, "SummarizedExperiment")) {
    return(SummarizedExperiment::assay(x, if (is.null(assay)) 1 else assay))
  }
  if (methods::is(x, "ExpressionSet")) {
    return(Biobase::assayDataElement(x, if (is.null(assay)) "exprs" else assay))
  }
  if (!is.null(assay)) stop("assay needs an ExpressionSet or a SummarizedExperiment.", call. = FALSE)
  if (is.data.frame(x)) {
    text <- !vapply(x, is.numeric, logical(1))
    if (any(text[-1])) {
      stop("These columns do not hold numbers: ", toString(names(x)[-1][text[-1]]), call. = FALSE)
    }
    if (text[1]) return(`rownames<-`(as.matrix(x[-1]), as.character(x[[1]])))
  }
  x
}

as_study <- function(x, assay = NULL) {
  if (is.null(x)) return(NULL)
  x <- as_values(x, assay)
  if (methods::is(x, "sparseMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix")
    values <- list(x = as.array(x@x), i = as.array(x@i), p = as.array(x@p), shape = dim(x))
  } else {
    values <- x <- as.matrix(x)
    if (!is.numeric(x)) stop("x must hold numbers, with genes in rows.", call. = FALSE)
    # Python would read an integer NA as a very low number.
    if (!is.double(x)) storage.mode(values) <- "double"
  }
  samples <- if (is.null(colnames(x))) as.character(seq_len(ncol(x))) else colnames(x)
  genes <- if (!is.null(rownames(x))) as.list(enc2utf8(rownames(x)))
  list(values = values, genes = genes, samples = as.list(enc2utf8(samples)))
}

# One value per sample: a vector, matched by name if it has names, or an annotation's name.
per_sample <- function(values, x) {
  if (is.null(values)) return(NULL)
  notes <- if (methods::is(x, "SummarizedExperiment")) {
    SummarizedExperiment::colData(x)
  } else if (methods::is(x, "ExpressionSet")) {
    Biobase::pData(x)
  }
  if (is.character(values) && length(values) == 1 && !is.null(notes)) {
    if (!values %in% names(notes)) {
      stop("There is no annotation ", values, ". There are: ", toString(names(notes)), call. = FALSE)
    }
    values <- notes[[values]]
  } else if (!is.null(names(values))) {
    samples <- colnames(as_values(x))
    if (any(samples %in% names(values))) {
      absent <- setdiff(samples, names(values))
      if (length(absent)) stop("These samples have no entry: ", toString(absent), call. = FALSE)
      values <- values[samples]
    }
  }
  if (is.double(values) && all(values == round(values), na.rm = TRUE)) as.integer(values) else values
}

# reticulate drops a factor's levels and turns a missing text into "NA", so send codes.
as_codes <- function(values) {
  if (is.null(values)) return(NULL)
  distinct <- unique(values[!is.na(values)])
  levels <- if (is.numeric(distinct)) distinct else enc2utf8(as.character(distinct))
  list(codes = as.array(match(values, distinct, nomatch = 0L) - 1L), levels = as.list(unname(levels)))
}

levels_of <- function(labels) levels(if (is.factor(labels)) labels else factor(labels))

as_frame <- function(table, levels = NULL) {
  columns <- lapply(table$columns, function(column) {
    if (!is.list(column)) return(as.vector(column))
    c(NA, as.character(column$levels))[as.vector(column$codes) + 2]
  })
  classes <- intersect(names(columns), c("label", "predicted", "runner_up", "class", "detects"))
  if (!is.null(levels)) columns[classes] <- lapply(columns[classes], factor, levels = levels)
  data.frame(columns, check.names = FALSE)
}
