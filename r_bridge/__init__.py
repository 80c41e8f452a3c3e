"""Everything that touches R. It takes and returns NumPy and pandas, and starts R on first use."""


class RError(RuntimeError):
    """R is not usable, or could not do what was asked. The message gives the remedy."""
