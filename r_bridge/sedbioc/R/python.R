#' Diagnose from gene expression without normalization
#'
#' The work is done by the Python package sed-bioc. It is looked for in the Python that
#' `RETICULATE_PYTHON` or [reticulate::use_python()] names, or else beside the `sed-bioc`
#' command. Nothing is ever installed or downloaded.
#' @keywords internal
"_PACKAGE"

state <- new.env()

glue <- function() {
  if (is.null(state$glue)) {
    # Left alone, reticulate would download a Python of its own.
    if (!nzchar(Sys.getenv("RETICULATE_USE_MANAGED_VENV"))) {
      Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
      on.exit(Sys.unsetenv("RETICULATE_USE_MANAGED_VENV"))
    }
    beside <- Sys.glob(file.path(dirname(Sys.which("sed-bioc")), c("python", "python.exe")))
    if (length(beside) && !reticulate::py_available()) {
      reticulate::use_python(beside[1], required = FALSE)
    }
    if (!reticulate::py_module_available("sed_bioc")) {
      refuse(
        "The Python package sed-bioc was not found. Install it with pip, then restart R with ",
        "RETICULATE_PYTHON set to that Python."
      )
    }
    folder <- system.file("python", package = "sedbioc")
    state$glue <- reticulate::import_from_path("sedbioc_glue", folder, delay_load = FALSE)
  }
  state$glue
}

# Python's errors and warnings become plain R ones.
python <- function(.name, ...) {
  arguments <- list(...)
  if (!all(nzchar(names(arguments)))) refuse("Further arguments must be named.")
  reply <- glue()$run(.name, arguments)
  for (text in reply$warnings) warning(text, call. = FALSE)
  if (!is.null(reply$error)) refuse(reply$error)
  reply$value
}

refuse <- function(...) stop(..., call. = FALSE)

or_drawn <- function(seed) if (is.null(seed)) sample.int(.Machine$integer.max, 1) else seed
