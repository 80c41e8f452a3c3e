# Take apart an ExpressionSet, a SummarizedExperiment, a matrix or a data frame from a file.

read_object <- function(file, name) {
  if (grepl("[.]rds$", file, ignore.case = TRUE)) {
    objects <- list(object = readRDS(file))
  } else {
    loaded <- new.env()
    objects <- mget(load(file, loaded), loaded)
  }
  found <- studies_in(objects)
  containers <- Filter(isS4, found)
  if (!is.null(name)) {
    if (!name %in% names(found)) stop("It has no ", name, ". It has: ", toString(names(found)))
    found <- found[name]
  } else if (length(containers)) {
    found <- containers
  }
  if (!length(found)) stop("It has no ExpressionSet, SummarizedExperiment or matrix.")
  if (length(found) > 1) stop("Choose with sheet= (--sheet) from: ", toString(names(found)))
  take_apart(found[[1]])
}

# Slots tell the class without loading its package, which may be missing.
kind_of <- function(object) {
  slots <- names(attributes(object))
  if (all(c("assayData", "phenoData") %in% slots)) return("Biobase")
  if (all(c("assays", "colData") %in% slots)) return("SummarizedExperiment")
  if (isS4(object)) return(if (all(c("Dim", "x") %in% slots)) "Matrix" else "other")
  if (is.data.frame(object)) object <- as.matrix(object)
  if (is.matrix(object) && is.numeric(object)) "base" else "other"
}

studies_in <- function(objects) {
  found <- list()
  for (k in seq_along(objects)) {
    name <- if (isTRUE(nzchar(names(objects)[k]))) names(objects)[k] else paste0("item", k)
    object <- objects[[k]]
    if (kind_of(object) != "other") {
      found[[name]] <- object
    } else if (!isS4(object) && is.list(object) && !is.data.frame(object)) {
      found <- c(found, studies_in(object))
    }
  }
  found
}

take_apart <- function(object) {
  kind <- kind_of(object)
  need(kind)
  samples <- genes <- list()
  if (kind == "Biobase") {
    if ("cdfName" %in% names(attributes(object))) stop("It holds raw probes. Read the CEL files.")
    object <- BiocGenerics::updateObject(object)
    assays <- as.list(Biobase::assayData(object))
    assays <- assays[order(names(assays) != "exprs")]
    samples <- Biobase::pData(object)
    genes <- Biobase::fData(object)
  } else if (kind == "SummarizedExperiment") {
    object <- BiocGenerics::updateObject(object)
    assays <- as.list(SummarizedExperiment::assays(object))
    if (is.null(names(assays))) names(assays) <- paste0("assay", seq_along(assays))
    samples <- as.list(SummarizedExperiment::colData(object))
    genes <- as.list(SummarizedExperiment::rowData(object))
  } else {
    assays <- list(values = object)
  }
  assays <- Filter(Negate(is.null), lapply(assays, export_matrix))
  if (!length(assays)) stop("It has no matrix of numbers.")
  named <- if (kind == "Biobase") Biobase::assayData(object)[[names(assays)[1]]] else object
  list(
    assays = assays, gene_names = export_text(rownames(named)),
    sample_names = export_text(colnames(named)),
    samples = export_columns(samples), genes = export_columns(genes)
  )
}

export_matrix <- function(values) {
  if (methods::is(values, "sparseMatrix")) {
    values <- methods::as(methods::as(values, "generalMatrix"), "CsparseMatrix")
    parts <- list(x = values@x, i = values@i, p = values@p, shape = dim(values))
    return(lapply(parts, as.numeric))
  }
  values <- as.matrix(values)
  if (is.numeric(values) && !all(is.na(values))) array(as.numeric(values), dim(values))
}

export_text <- function(values) if (!is.null(values)) enc2utf8(as.character(values))

export_columns <- function(table) {
  plain <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(table))
  unname(Map(function(name, column) {
    values <- if (is.numeric(column) || is.logical(column)) as.numeric(column) else export_text(column)
    list(name = export_text(name), type = typeof(column), values = values,
         levels = export_text(levels(column)))
  }, names(plain), plain))
}
