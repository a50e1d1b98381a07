"""The few shapes that the charts are drawn from, as SVG. Shape and dash carry all meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor
from textwrap import wrap
from typing import Self

INK, FAINT, GRID, PAPER, ACCENT = "#1a1a1a", "#555", "#ddd", "#fff", "#0b4f8a"
# SVG cannot measure text. This is a letter's width in a wide sans-serif font at the size of 13.
LETTER = 7.0
MARGIN = 16

Point = tuple[float, float]

_SHAPES = (
    "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
    "M-4.5 -4.5h9v9h-9z",
    "M0 -6l5.5 10h-11z",
    "M0 -6l6 6l-6 6l-6 -6z",
    "M0 6l5.5 -10h-11z",
)


@dataclass(frozen=True)
class Axis:
    """Values from `low` to `high`, placed between the pixels `start` and `end`."""

    low: float
    high: float
    step: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Iterable[float], start: float, end: float) -> Self:
        low, *_, high = sorted([*values] * 2)
        step = next((step for step in (1, 2, 5, 10, 20) if high - low <= 6 * step), 50)
        first = floor(low / step)
        return cls(first * step, max(ceil(high / step), first + 1) * step, step, start, end)

    @property
    def ticks(self) -> list[float]:
        return [
            self.low + n * self.step for n in range(int((self.high - self.low) / self.step) + 1)
        ]

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


class Drawing:
    def __init__(self, title: str, width: float) -> None:
        self.width = width
        self._title, self._elements = title, list[str]()

    def text(self, at: Point, content: str, anchor: str = "start", **style: object) -> None:
        """`at` is level with the middle of the letters."""
        place = {"x": at[0], "y": at[1] + 4, "text_anchor": anchor}
        self._add("text", place | style, escape(content))

    def paragraphs(self, top: float, contents: Iterable[str], size: int, **style: object) -> float:
        """Across the whole width. Returns where they end."""
        letters = int((self.width - 2 * MARGIN) / (LETTER * size / 12))
        for row in (row for content in contents for row in wrap(content, letters)):
            self.text((MARGIN, top), row, "start", font_size=size, **style)
            top += 1.4 * size
        return top

    def line(self, points: Sequence[Point], stroke: str = INK, **style: object) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self._add("polyline", {"points": path, "fill": "none", "stroke": stroke} | style)

    def box(self, corner: Point, opposite: Point, fill: str, stroke: str = INK) -> None:
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
        size = {"x": left, "y": top, "width": right - left, "height": bottom - top}
        self._add("rect", size | {"fill": fill, "stroke": stroke})

    def marker(self, at: Point, shape: int, fill: str) -> None:
        place = {
            "d": _SHAPES[shape % len(_SHAPES)],
            "transform": "translate({:.1f} {:.1f})".format(*at),
        }
        self._add("path", place | {"fill": fill, "stroke": INK, "stroke_width": 1.2})

    def svg(self, height: float) -> str:
        width, height = ceil(self.width), ceil(height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" role="img" fill="{INK}" font-size="13" '
            'font-family="Helvetica, Arial, DejaVu Sans, sans-serif">\n'
            f"<title>{escape(self._title)}</title>\n"
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>\n'
            f"{''.join(self._elements)}</svg>\n"
        )

    def _add(self, tag: str, attributes: Mapping[str, object], content: str = "") -> None:
        written = " ".join(
            f'{key.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
            for key, value in attributes.items()
        )
        self._elements.append(f"<{tag} {written}>{content}</{tag}>\n")
