"""What the plots share."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

# Okabe and Ito's colours. Markers change too, so 14 classes stay apart, also in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"


def axes(ax: Axes | None, xlabel: str, ylabel: str, size: tuple[float, float] = (6, 4)) -> Axes:
    """Return `ax`, or new axes of `size` inches, labelled."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.set(xlabel=literal(xlabel), ylabel=literal(ylabel))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def look(number: int) -> dict[str, Any]:
    """Return the colour and marker of a series."""
    return {"color": _COLOURS[number % len(_COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def room_for(names: Iterable[object]) -> float:
    """Return about how many inches the longest name takes."""
    return 0.085 * max(len(str(name)) for name in names)


def literal(text: object) -> str:
    """Keep a user's text from being read as mathematics."""
    return str(text).replace("$", r"\$")


def name_ticks(axis: Any, names: Iterable[object], *, slanted: bool = False) -> None:
    """Label the positions 0, 1, 2 and so on."""
    labels = [literal(name) for name in names]
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axis.set_ticks(range(len(labels)), labels, **slant)


def legend(ax: Axes, series: dict[Any, Any]) -> None:
    """Name the artists, beside the plot, where the legend hides no data."""
    box = ax.legend(
        [*series.values()],
        ["-"] * len(series),
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    # Set afterwards, since matplotlib drops labels that start with an underscore.
    for text, name in zip(box.get_texts(), series, strict=True):
        text.set_text(literal(name))
