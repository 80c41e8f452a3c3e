library(testthat)
library(sedbioc)

test_check("sedbioc")
