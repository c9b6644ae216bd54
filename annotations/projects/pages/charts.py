"""Plotly figures as plain data, which static/charts.js draws in the page's theme."""

from html import escape
from typing import Any

Figure = dict[str, Any]

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c", "#b8a900"]


def plain(text: str) -> str:
    """Users' text for a label or a legend, where Plotly would read tags and `%{…}` templates."""
    return escape(text, quote=False).replace("%", "&#37;")


def figure(traces: list[dict[str, Any]], x: str = "", y: str = "", **layout: Any) -> Figure:
    """`x` and `y` are the axes' titles. A redrawn figure keeps its zoom and its hidden traces."""
    for axis, title in (("xaxis", x), ("yaxis", y)):
        layout[axis] = {"title": {"text": title}, "automargin": True, "zeroline": False, **layout.get(axis, {})}
    defaults = {"colorway": PALETTE, "uirevision": "keep", "margin": {"l": 10, "r": 10, "t": 28, "b": 10}}
    return {"data": traces, "layout": defaults | layout}
