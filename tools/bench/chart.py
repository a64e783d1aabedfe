"""The first installs as a bar chart in SVG, readable on a light page and on a dark one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from timing import ms

WIDTH, LABELS, ROOM_FOR_FIGURE = 720, 90, 130
BAR, GAP, HEADING, TOP = 16, 4, 34, 26
OURS, OTHERS, TEXT = "#2a78d6", "#9aa3ad", "#768390"


@dataclass
class Group:
    title: str
    bars: list[tuple[str, float]]  # Name and milliseconds, outfit's first.


def draw_group(group: Group, top: int, pixels_per_ms: float) -> Iterator[str]:
    yield f'<text x="0" y="{top + HEADING - 8}" font-weight="bold">{group.title}</text>'
    for index, (name, time) in enumerate(group.bars):
        y, length = top + HEADING + index * (BAR + GAP), time * pixels_per_ms
        ratio = f" ({time / group.bars[0][1]:.1f}x)" if index else ""
        yield f'<text x="{LABELS - 8}" y="{y + 12}" text-anchor="end">{name}</text>'
        yield (
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="{BAR}" '
            f'fill="{OTHERS if index else OURS}"/>'
        )
        yield f'<text x="{LABELS + length + 6:.1f}" y="{y + 12}">{ms(time)}{ratio}</text>'


def draw(groups: Sequence[Group]) -> str:
    slowest = max(time for group in groups for _, time in group.bars)
    title = "First install: median wall time, shorter is faster"
    parts, top = [f'<text x="0" y="18" font-size="15">{title}</text>'], TOP
    for group in groups:
        parts += draw_group(group, top, (WIDTH - LABELS - ROOM_FOR_FIGURE) / slowest)
        top += HEADING + len(group.bars) * (BAR + GAP)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + GAP}" '
        f'role="img" font-family="sans-serif" font-size="13" fill="{TEXT}">'
    )
    return "\n".join([head, f"<title>{title}</title>", *parts, "</svg>\n"])
