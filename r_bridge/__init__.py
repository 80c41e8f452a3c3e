"""Everything that touches R. Takes and returns NumPy and pandas."""
