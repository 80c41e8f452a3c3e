# From R's containers to the matrix that the Python side expects.

is_container <- function(x) {
  methods::is(x, "SummarizedExperiment") || methods::is(x, "ExpressionSet")
}

assays_of <- function(x) {
  if (methods::is(x, "SummarizedExperiment")) return(SummarizedExperiment::assayNames(x))
  if (methods::is(x, "ExpressionSet")) Biobase::assayDataElementNames(x)
}

as_values <- function(x, assay = NULL) {
  if (!is_container(x)) {
    if (!is.null(assay)) refuse("assay needs an ExpressionSet or a SummarizedExperiment.")
    return(if (is.data.frame(x)) frame_values(x) else x)
  }
  if (is.character(assay) && !assay %in% assays_of(x)) {
    refuse("There is no assay ", assay, ". There are: ", toString(assays_of(x)))
  }
  if (methods::is(x, "ExpressionSet")) {
    return(Biobase::assayDataElement(x, if (is.null(assay)) "exprs" else assay))
  }
  SummarizedExperiment::assay(x, if (is.null(assay)) 1 else assay)
}

frame_values <- function(x) {
  if (!starts_with_ids(x)) return(x)
  ids <- if (is.numeric(x[[1]])) sprintf("%.0f", x[[1]]) else as.character(x[[1]])
  `rownames<-`(as.matrix(x[-1]), ids)
}

starts_with_ids <- function(x) {
  text <- !vapply(x, is.numeric, logical(1))
  if (any(text[-1])) refuse("These columns do not hold numbers: ", toString(names(x)[-1][text[-1]]))
  if (text[1]) return(TRUE)
  has_row_names <- .row_names_info(x) > 0
  # Entrez ids are numbers, and must not be diagnosed as a patient.
  id_name <- "^(x|id|id_ref|(gene|probe|probe.?set|entrez(.?gene)?)s?.?(id)?)$"
  !has_row_names && grepl(id_name, names(x)[1], ignore.case = TRUE) &&
    isTRUE(all(x[[1]] == round(x[[1]]))) && ncol(x) > 1
}

# Genes and samples without names are numbered from 1, as R indexes them.
as_study <- function(x, assay = NULL) {
  if (is.null(x)) return(NULL)
  x <- as_values(x, assay)
  if (methods::is(x, "sparseMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix")
    values <- list(x = as.array(x@x), i = as.array(x@i), p = as.array(x@p), shape = dim(x))
  } else {
    values <- x <- as.matrix(x)
    if (!is.numeric(x)) refuse("The samples must be given as numbers, with genes in rows.")
    # Python would read an integer NA as a very low number.
    if (!is.double(x)) storage.mode(values) <- "double"
  }
  genes <- or_numbers(rownames(x), nrow(x))
  list(values = values, genes = genes, samples = or_numbers(colnames(x), ncol(x)))
}

or_numbers <- function(names, n) {
  as.list(if (is.null(names)) as.character(seq_len(n)) else enc2utf8(names))
}
