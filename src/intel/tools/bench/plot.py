"""Draws each pipeline's compile time, Tarn's against ANV's, on logarithmic axes."""

import math
from pathlib import Path

from .comparison import Times

DECADE, MARGIN = 120, 50
COLOURS = ('#1f6fb4', '#d95f02')
SPEED_UPS = (1, 10, 100)
SHORTEST_MS = 0.001


def decades(values: list[float]) -> range:
    return range(math.floor(min(values)), math.floor(max(values)) + 2)


def write_plot(path: Path, series: dict[str, Times]) -> None:
    points = [[(math.log10(max(anv, SHORTEST_MS)), math.log10(max(tarn, SHORTEST_MS)))
               for tarn, anv in times.values()] for times in series.values()]
    xs, ys = (decades([point[axis] for group in points for point in group]) for axis in (0, 1))

    def at(x: float, y: float) -> tuple[int, int]:
        return round(MARGIN + (x - xs[0]) * DECADE), round(MARGIN + (ys[-1] - y) * DECADE)

    def line(start: tuple[int, int], end: tuple[int, int], colour: str) -> str:
        return '<path d="M{} {}L{} {}" stroke="{}"/>'.format(*start, *end, colour)

    def text(place: tuple[int, int], dx: int, dy: int, words: str, colour: str = '#000') -> str:
        return f'<text x="{place[0] + dx}" y="{place[1] + dy}" fill="{colour}">{words}</text>'

    right, bottom = at(xs[-1], ys[0])
    parts = [text((MARGIN, MARGIN), -40, -20, 'Tarn, CPU ms'),
             text((right, bottom), -70, 38, 'ANV, CPU ms')]
    for x in xs:
        parts += [line(at(x, ys[0]), at(x, ys[-1]), '#ddd'),
                  text(at(x, ys[0]), -8, 18, f'{10 ** x:g}')]
    for y in ys:
        parts += [line(at(xs[0], y), at(xs[-1], y), '#ddd'),
                  text(at(xs[0], y), -36, 4, f'{10 ** y:g}')]
    for speed_up in SPEED_UPS:
        shift = math.log10(speed_up)
        first, last = max(xs[0], ys[0] + shift), min(xs[-1], ys[-1] + shift)
        if first < last:
            parts += [line(at(first, first - shift), at(last, last - shift), '#888'),
                      text(at(last, last - shift), -10, -6, f'{speed_up}×', '#555')]
    for row, (label, group, colour) in enumerate(zip(series, points, COLOURS), 1):
        dots = ''.join('M{} {}h0'.format(*at(*point)) for point in group)
        parts += [f'<path d="{dots}" stroke="{colour}" stroke-width="4" stroke-linecap="round"/>',
                  text((MARGIN, MARGIN), 8, 18 * row, f'● {label}', colour)]

    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + MARGIN}" '
                    f'height="{bottom + MARGIN}" font-family="sans-serif" font-size="12">\n'
                    '<rect width="100%" height="100%" fill="#fff"/>\n'
                    + '\n'.join(parts) + '\n</svg>\n', 'utf-8')
