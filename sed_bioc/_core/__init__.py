"""What every method shares: the input gate, folds, threads and compilation."""
