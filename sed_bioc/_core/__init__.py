"""What every method shares: the input gate, the estimator protocol, threads."""
