"""Bar charts as SVG. Each paints its own background, so it is readable on a page of any colour."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

WIDTH, MARGIN, NAME_WIDTH, BAR_HEIGHT, ROW_HEIGHT, TOP = 880, 20, 96, 14, 40, 92
CHAR_WIDTH = 6.4
STYLE = """
text { font: 13px system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 17px; font-weight: 600 } .heading { font-weight: 600 } .figure { font-size: 12px }
.page { fill: #fff; stroke: #d1d9e0 } .quiet { fill: #59636e } .ours { fill: #0969da } .peer { fill: #afb8c1 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .page { fill: #0d1117; stroke: #3d444d } .quiet { fill: #9198a1 }
  .ours { fill: #4493f8 } .peer { fill: #59636e }
}"""


class Bar(NamedTuple):
    value: float
    label: str


class Row(NamedTuple):
    name: str
    ours: Bar
    peer: Bar


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}">{escape(content)}</text>'


def rectangle(x: float, y: float, width: float, style: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR_HEIGHT}" rx="2" class="{style}"/>'


def panel(left: float, width: float, heading: str, rows: Sequence[Row]) -> list[str]:
    """Bars start at zero, on the largest scale at which every label fits."""
    room = width - NAME_WIDTH - MARGIN
    scale = min((room - CHAR_WIDTH * len(bar.label)) / bar.value for row in rows for bar in (row.ours, row.peer))
    parts = [text(left, TOP - 12, heading, "heading")]
    for index, row in enumerate(rows):
        x, y = left + NAME_WIDTH, TOP + index * ROW_HEIGHT
        parts.append(text(left, y + BAR_HEIGHT + 5, row.name))
        for bar, top, fill, ink in ((row.ours, y, "ours", "heading"), (row.peer, y + BAR_HEIGHT + 2, "peer", "quiet")):
            parts.append(rectangle(x, top, bar.value * scale, fill))
            parts.append(text(x + bar.value * scale + 6, top + BAR_HEIGHT - 3, bar.label, f"figure {ink}"))
    return parts


def chart(title: str, subtitle: str, peer_label: str, panels: dict[str, Sequence[Row]]) -> str:
    height = TOP + ROW_HEIGHT * max(map(len, panels.values())) + 8
    width = (WIDTH - MARGIN) / len(panels)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        f"<style>{STYLE}\n</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="8" class="page"/>',
        text(MARGIN, 32, title, "title"),
        text(MARGIN, 52, subtitle, "quiet"),
    ]
    for x, fill, label in ((WIDTH - 215, "ours", "dottok"), (WIDTH - 135, "peer", peer_label)):
        parts += [rectangle(x, 20, BAR_HEIGHT, fill), text(x + 20, 32, label)]
    for index, (heading, rows) in enumerate(panels.items()):
        parts += panel(MARGIN + index * width, width, heading, rows)
    return "\n".join([*parts, "</svg>\n"])
