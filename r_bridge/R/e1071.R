# Linear SVMs with e1071's defaults. Each comes back as weights and then an intercept,
# in the units of its input, and is positive for the samples flagged as `positive`.

linear_svms <- function(problems) {
  need("e1071")
  lapply(problems, function(problem) linear_svm(problem$x, problem$positive == 1))
}

linear_svm <- function(x, positive) {
  model <- e1071::svm(x, factor(positive), kernel = "linear", fitted = FALSE)
  weights <- drop(crossprod(model$coefs, model$SV))
  intercept <- -model$rho
  if (any(model$scaled)) {
    weights <- weights / model$x.scale$`scaled:scale`
    intercept <- intercept - sum(weights * model$x.scale$`scaled:center`)
  }
  # e1071's decision value is positive for the class of the first row.
  unname(c(weights, intercept)) * if (positive[1]) 1 else -1
}
