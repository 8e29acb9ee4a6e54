"""Draws each comparison's wall times as bars, in an SVG file."""

import textwrap
from collections.abc import Sequence
from xml.etree import ElementTree

from bench.report import TITLES, Comparison, duration, wall_seconds

PANEL_WIDTH = 450
LABEL_WIDTH = 165
LONGEST_BAR = 215
ROW_HEIGHT = 18
TITLE_LETTERS = 56
TITLE_HEIGHT = 26
MARGIN = 18
INK, MUTED, CALVE, PEER, FLOOR = "#1f2328", "#59636e", "#0969da", "#9aa4af", "#d8dee4"


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, named).text = text or None


def _title_lines(comparison: Comparison) -> list[str]:
    return textwrap.wrap(comparison.title, TITLE_LETTERS)


def _height(comparison: Comparison) -> int:
    return ROW_HEIGHT * (len(_title_lines(comparison)) + len(comparison.runs)) + TITLE_HEIGHT


def _draw_panel(svg: ElementTree.Element, comparison: Comparison, left: int, top: int) -> None:
    for line in _title_lines(comparison):
        top += ROW_HEIGHT
        _add(svg, "text", line, x=left, y=top - 4, fill=INK, font_weight="bold")
    walls = {engine: wall_seconds(runs) for engine, runs in comparison.runs.items()}
    start = left + LABEL_WIDTH
    for row, engine in enumerate(sorted(walls, key=walls.__getitem__)):
        y = top + 6 + row * ROW_HEIGHT
        length = max(1, round(LONGEST_BAR * walls[engine] / max(walls.values())))
        fill = CALVE if engine.startswith("calve") else FLOOR if engine == "floor" else PEER
        _add(svg, "text", TITLES[engine], x=start - 8, y=y + 11, fill=MUTED, text_anchor="end")
        _add(svg, "rect", x=start, y=y, width=length, height=ROW_HEIGHT - 5, rx=2, fill=fill)
        _add(svg, "text", duration(walls[engine]), x=start + length + 6, y=y + 11, fill=INK)


def draw(comparisons: Sequence[Comparison], caption: str) -> str:
    """In two columns. Each panel has a scale of its own."""
    pairs = [comparisons[first : first + 2] for first in range(0, len(comparisons), 2)]
    width = 2 * PANEL_WIDTH + 2 * MARGIN
    top = 2 * MARGIN + TITLE_HEIGHT
    height = top + sum(max(map(_height, pair)) for pair in pairs)
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    svg.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "12"}
    _add(svg, "title", caption)
    _add(svg, "rect", width=width, height=height, fill="white")
    _add(svg, "text", caption, x=MARGIN, y=MARGIN + 14, fill=INK, font_size=14)
    for pair in pairs:
        for column, comparison in enumerate(pair):
            _draw_panel(svg, comparison, MARGIN + column * PANEL_WIDTH, top)
        top += max(map(_height, pair))
    ElementTree.indent(svg, space="")
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
