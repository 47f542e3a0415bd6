"""An evaluation written out: text, JSON, Markdown, CSV, HTML and SVG."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confmat.report.content import Report

FORMATS = {"text": ".txt", "json": ".json", "markdown": ".md", "csv": ".csv", "html": ".html", "svg": ".svg"}
"""Each has a module of its name in `formats/`, with a function `render(report) -> str`."""


def render(report: "Report", name: str) -> str:
    text: str = import_module(f"{__name__}.formats.{name}").render(report)
    return text


def format_of(path: str) -> str:
    """The format that a file's name ends in, or else text."""
    return next((name for name, suffix in FORMATS.items() if path.lower().endswith(suffix)), "text")
