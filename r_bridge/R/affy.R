# RMA by affy's own routine. The chip definition is always handed over, never looked up by
# affy, which would try to install a missing one.

definitions <- new.env()

package_name <- function(chip) {
  need("affy")
  affy::cleancdfname(chip)
}

cel_header <- function(file) {
  need("affy")
  header <- affyio::read.celfile.header(file)
  list(chip = header$cdfName, size = as.numeric(header$`CEL dimensions`))
}

# Load a definition under `key`, and describe it. `cache` is where a parsed CDF file is kept.
load_definition <- function(key, kind, source, cache) {
  if (is.null(definitions[[key]])) {
    definition <- switch(kind,
      package = from_package(source),
      rda = from_rda(source),
      cdf = from_cdf_file(source, cache)
    )
    probes <- as.list(definition$probes)
    if (!length(probes) || !all(vapply(probes, is.matrix, logical(1)))) {
      stop("it holds no probe sets")
    }
    definition$probes <- probes[sort(names(probes), method = "radix")]
    definition$last_cell <- max(unlist(probes, use.names = FALSE), na.rm = TRUE)
    definitions[[key]] <- definition
  }
  with(definitions[[key]], list(
    name = name, size = size, last_cell = as.numeric(last_cell), probe_sets = names(probes)
  ))
}

from_package <- function(name) {
  need(name, load = FALSE)
  loaded <- new.env()
  utils::data(list = name, package = name, envir = loaded)
  list(name = name, size = NULL, probes = loaded[[name]])
}

from_rda <- function(file) {
  loaded <- new.env()
  found <- Filter(is.environment, mget(load(file, loaded), loaded))
  if (length(found) != 1) stop("it must hold exactly one CDF environment")
  list(name = names(found), size = NULL, probes = found[[1]])
}

from_cdf_file <- function(file, cache) {
  if (file.exists(cache)) {
    cached <- tryCatch(readRDS(cache), error = function(problem) NULL)
    if (!is.null(cached)) return(cached)
  }
  need("makecdfenv")
  # makecdfenv cannot be relied on to read gzip, and `gzfile` reads plain files too.
  plain <- tempfile(fileext = ".cdf")
  draft <- tempfile(tmpdir = dirname(cache))
  on.exit(unlink(c(plain, draft)))
  copy_decompressed(file, plain)
  kind <- affyio::check.cdf.type(plain)
  if (kind == "unknown") stop("it is not a CDF file")
  header <- if (kind == "text") readLines(plain, 20) else character()
  field <- function(name) sub(".*=", "", grep(paste0("^", name, "="), header, value = TRUE)[1])

  parsed <- makecdfenv::make.cdf.env(basename(plain), dirname(plain),
    return.env.only = FALSE, verbose = FALSE
  )
  if (isTRUE(length(parsed$env) < as.numeric(field("NumberOfUnits")))) stop("it is truncated")
  size <- as.numeric(c(parsed$syms$SIZEX, parsed$syms$SIZEY))
  definition <- list(name = field("Name"), size = size, probes = as.list(parsed$env))
  try(silent = TRUE, { # A cache that cannot be written only costs time.
    saveRDS(definition, draft, compress = FALSE)
    file.rename(draft, cache)
  })
  definition
}

copy_decompressed <- function(from, to) {
  input <- gzfile(from, "rb")
  output <- file(to, "wb")
  on.exit({
    close(input)
    close(output)
  })
  while (length(bytes <- readBin(input, "raw", 2^22))) writeBin(bytes, output)
}

# One file at a time: affyio's threaded reader hangs when it meets a damaged one.
read_probes <- function(files, probes) {
  cells <- unlist(lapply(probes, function(set) set[, 1]), use.names = FALSE)
  pm <- matrix(0, length(cells), length(files))
  for (k in seq_along(files)) {
    header <- affyio::read.celfile.header(files[k])
    array <- affyio::read_abatch(files[k], FALSE, FALSE, FALSE, header[[1]], header[[2]], FALSE)
    if (!all(is.finite(range(array))) || min(array) < 0 || max(array) == 0) {
      stop("it has impossible intensities")
    }
    pm[, k] <- array[cells]
    if (k %% 4 == 0) gc(full = FALSE) # R would let a hundred megabytes of these pile up.
  }
  pm
}

check_probes <- function(file, key) {
  read_probes(file, definitions[[key]]$probes)
  NULL
}

# Both summaries come from one reading and one background correction.
rma <- function(files, key, probe_sets, wanted, threads) {
  Sys.setenv(R_THREADS = threads)
  probes <- definitions[[key]]$probes
  if (!is.null(probe_sets)) probes <- probes[probe_sets]
  pm <- preprocessCore::rma.background.correct(read_probes(files, probes), copy = FALSE)
  owner <- rep(seq_along(probes), vapply(probes, nrow, integer(1)))
  rows <- stats::setNames(split(seq_along(owner) - 1L, owner), names(probes))
  summarize <- function(normalize) {
    .Call("rma_c_complete", pm, rows, length(rows), normalize, FALSE, 2, FALSE, PACKAGE = "affy")
  }
  # Normalization overwrites `pm`, so it comes last.
  unnormalized <- if ("unnormalized" %in% wanted) summarize(FALSE)
  list(unnormalized = unnormalized, normalized = if ("normalized" %in% wanted) summarize(TRUE))
}
