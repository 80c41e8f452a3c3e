"""The error and the warning for input that a user has to look at, and checks that raise them."""

from collections.abc import Collection, Iterable
from numbers import Real
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The input cannot be used. The message says why, and what to do."""


class InputWarning(UserWarning):
    """The input was used, but something in it deserves a look."""


def listing(names: Iterable[object], limit: int = 5) -> str:
    """Quote the first few names, and count the others."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest or "none"


def as_count(value: object, name: str, minimum: int = 1) -> int:
    """Return a whole number. `5.0` counts as one, because that is how R sends `5`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if number.is_integer() and number >= minimum:
            return int(number)
    raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def as_number(value: object, name: str, low: float, high: float) -> float:
    """Return a number that lies in the closed interval from `low` to `high`."""
    if isinstance(value, Real) and low <= float(value) <= high:
        return float(value)
    raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def as_choice(value: T, name: str, choices: Collection[str]) -> T:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices, 20)}, not {value!r}.")
    return value
