# Every call from Python comes through `answer`, which turns conditions into replies.

answer <- function(name, arguments) {
  tryCatch(
    list(value = suppressMessages(suppressWarnings(do.call(name, arguments)))),
    missing_package = function(problem) list(missing = problem$packages),
    error = function(problem) list(error = enc2utf8(conditionMessage(problem)))
  )
}

is_installed <- function(package) nzchar(system.file(package = package))

need <- function(packages, load = TRUE) {
  absent <- packages[!vapply(packages, is_installed, logical(1))]
  if (length(absent)) stop(errorCondition("", packages = absent, class = "missing_package"))
  if (load) for (package in packages) loadNamespace(package)
}

# The version of R and of each package, or NA for one that is not installed.
versions <- function(packages) {
  version_of <- function(package) {
    if (is_installed(package)) format(utils::packageVersion(package)) else NA_character_
  }
  c(list(R = format(getRversion())), sapply(packages, version_of, simplify = FALSE))
}
