# Labels on their way to Python, and tables on their way back.

annotations_of <- function(x) {
  if (methods::is(x, "SummarizedExperiment")) return(SummarizedExperiment::colData(x))
  if (methods::is(x, "ExpressionSet")) Biobase::pData(x)
}

# One value per sample: a vector, matched by name if it has names, or an annotation's name.
per_sample <- function(values, x, role = "labels") {
  if (is.null(values)) return(NULL)
  if (is.data.frame(values) && ncol(values) == 1) {
    values <- stats::setNames(values[[1]], if (.row_names_info(values) > 0) rownames(values))
  }
  if (!is.atomic(values)) refuse("The ", role, " must be a vector, or an annotation's name.")
  notes <- annotations_of(x)
  if (is.data.frame(x) && starts_with_ids(x)) x <- x[-1]
  if (is.character(values) && length(values) == 1 && !is.null(notes)) {
    if (!values %in% names(notes)) {
      refuse("There is no annotation ", values, ". There are: ", toString(names(notes)))
    }
    values <- notes[[values]]
  } else {
    values <- in_order_of(colnames(x), values, role)
  }
  if (length(values) != NCOL(x)) {
    refuse(
      "There are ", length(values), " ", role, " for ", NCOL(x), " samples. ",
      "Genes go in rows, samples in columns."
    )
  }
  if (is.factor(values)) return(factor(values, levels(values))) # Drops the level of `addNA`.
  whole <- is.double(values) && all(values == round(values) & abs(values) < 2^31, na.rm = TRUE)
  if (whole) as.integer(values) else values
}

in_order_of <- function(samples, values, role) {
  if (is.null(names(values)) || is.null(samples)) return(values)
  absent <- setdiff(samples, names(values))
  if (!length(absent)) return(values[samples])
  if (any(samples %in% names(values))) {
    refuse("These samples have no entry: ", toString(absent, 200))
  }
  # Names that repeat are left over from a look-up, as in `c(t = "tumour")[codes]`.
  if (anyDuplicated(names(values))) return(values)
  refuse(
    "No sample name in common: the data has ", toString(samples, 40), ", and the ", role,
    " have ", toString(names(values), 40), ". To go by position, use unname()."
  )
}

# reticulate drops a factor's levels and turns a missing text into "NA", so send codes.
as_codes <- function(values) {
  if (is.null(values)) return(NULL)
  distinct <- unique(values[!is.na(values)])
  levels <- if (is.numeric(distinct)) distinct else enc2utf8(as.character(distinct))
  codes <- match(values, distinct, nomatch = 0L) - 1L
  list(codes = as.array(codes), levels = as.list(unname(levels)))
}

codes_per_sample <- function(values, x, role = "labels") as_codes(per_sample(values, x, role))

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
