need_python()

test_that("match counts follow the equation and pass R's largest integer", {
  signs <- function(sample) outer(x[, sample], x[, sample], ">")
  expect_equal(sed_matches(x)["s1", "s2"], sum(signs(1) == signs(2)))
  expect_identical(dimnames(sed_matches(x[, 1:2], x[, 3, drop = FALSE])), list(c("s1", "s2"), "s3"))
  expect_identical(c(sed_matches(matrix(1:54675))), 54675^2)
})

test_that("cross-validation leaves out missing labels and takes given folds", {
  result <- sed_cross_validate(x, replace(labels, 1, NA), "neighbors", cv = rep(1:4, 6))
  expect_identical(result$predictions$sample, colnames(x)[-1])
  expect_identical(result$predictions$predicted, labels[-1])
  expect_equal(result$predictions$fold, rep(1:4, 6)[-1])
  expect_equal(sum(diag(result$confusion)), 23)
  expect_output(print(result), "1 without a label")
  grouped <- sed_cross_validate(x, labels, cv = 2, groups = rep(1:4, each = 6), batch = rep(1:2, 12))
  expect_true(all(rowSums(table(rep(1:4, each = 6), grouped$predictions$fold) > 0) == 1))
})

test_that("set.seed governs what is random", {
  draw <- function(seed) {
    set.seed(seed)
    list(
      compare_normalizations(x, labels, methods = "random", n_splits = 2),
      reference_genes(x, method = "random"), sed_cross_validate(x, labels, cv = 3)$predictions
    )
  }
  expect_identical(draw(1), draw(1))
  expect_false(any(mapply(identical, draw(1), draw(2))))
})

test_that("geNorm's M is the mean deviation of the log ratios", {
  best <- reference_genes(x, method = "genorm", n = 3)[1, ]
  expect_equal(best$m_value, sum(apply(x, 1, function(gene) sd(gene - x[best$gene, ]))) / 59)
})
