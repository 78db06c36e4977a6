"""Computed prose, tables and figures that look the same on the site and in JupyterLab."""

import html
import inspect
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure

from tbmbook.markup import literal as literal
from tbmbook.plots.render import DPI, png


def text(markdown: str) -> None:
    """A paragraph. Pass whatever comes from a reader's data through `literal` or `listed`."""
    display(Markdown(markdown))


def listed(names: Iterable[object], empty: str = "none") -> str:
    """Names for a sentence, as literal text: "a, b and c"."""
    *most, last = [literal(name) for name in names] or [empty]
    return f"{', '.join(most)} and {last}" if most else last


def number(value: Any, digits: int = 3) -> str:
    """A number with about `digits` significant figures and no exponent; a dash if it is missing."""
    if not isinstance(value, int | float | np.number) or isinstance(value, bool):
        return "–" if value is None or value is pd.NA else str(value)
    if not np.isfinite(value):
        return "–"
    whole = isinstance(value, int | np.integer) or value == 0
    power = int(f"{value:.{digits - 1}e}".partition("e")[2])  # once rounded, 0.9999 is 1.00
    decimals = 0 if whole else int(np.clip(digits - 1 - power, 0, 8))
    return f"{value:,.{decimals}f}".replace("-", "−")


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    """A value with its interval, for a sentence or a table's cell."""
    if not low < high:
        return number(value, digits)
    return f"{number(value, digits)} ({number(low, digits)} to {number(high, digits)})"


def table(frame: pd.DataFrame | pd.Series, caption: str, digits: int = 3) -> None:
    """A table under a plain-text caption. Its cells and headers are always shown as text."""
    # convert_dtypes finds the columns of whole numbers, which need no decimals.
    cells = pd.DataFrame(frame).convert_dtypes().astype(object).map(number, digits=digits)
    shown = not (isinstance(cells.index, pd.RangeIndex) and cells.index.name is None)
    cells = cells.rename_axis(index=[None] * cells.index.nlevels)
    cells = cells.rename_axis(columns=[None] * cells.columns.nlevels)
    with pd.option_context("display.max_colwidth", None):
        body = cells.to_html(border=0, index=shown, justify="right")
    wordy = pd.DataFrame(frame).select_dtypes("number").empty
    block = f"<div class='scrolls{' wordy' if wordy else ''}'>{body}</div>"
    markup(f"<p class='caption'>{html.escape(caption)}</p>{block}")


def figure(drawn: Figure, caption: str, alt: str) -> None:
    """A figure, one to a cell. `caption` says what it answers and `alt` what it looks like."""
    image, key = png(drawn)
    display(Image(image, metadata={"alt": alt}, width=round(drawn.get_figwidth() * DPI * 0.6)))
    caption += "".join(f" {mark} stands for {word}." for mark, word in key.items())
    markup(f"<p class='caption'>{html.escape(caption)}</p>")


def source(*objects: Any) -> None:
    """The library's own code for some functions, methods or classes."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(thing)) for thing in objects)
    text(f"```python\n{code}```")


def markup(block: str) -> None:
    """HTML in which no text is taken for Markdown or a formula."""
    # These classes keep KaTeX and JupyterLab's MathJax from reading a header as a formula.
    display(HTML(f"<div class='verbatim tex2jax_ignore mathjax_ignore'>{block}</div>"))
