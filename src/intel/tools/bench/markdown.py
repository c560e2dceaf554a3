"""Prints results so that they read well in a terminal and paste into the docs."""

from typing import Sequence

Row = Sequence[object]


def ratio(ours: float, theirs: float) -> str:
    return f'{ours / theirs:.3f}' if theirs else '-'


def text_of(cell: object) -> str:
    if isinstance(cell, float):
        return f'{cell:,.1f}' if cell >= 10 else f'{cell:.2f}'
    return f'{cell:,}' if isinstance(cell, int) else str(cell).replace('|', '\\|')


def print_heading(title: str) -> None:
    print(f'\n## {title}\n', flush=True)


def print_table(header: Row, rows: Sequence[Row]) -> None:
    """The first column is set to the left, and the others to the right."""
    texts = [[text_of(cell) for cell in row] for row in (header, *rows)]
    first, *others = (max(3, *map(len, column)) for column in zip(*texts))
    texts.insert(1, ['-' * first, *('-' * (width - 1) + ':' for width in others)])
    for label, *cells in texts:
        print('|', ' | '.join([label.ljust(first), *map(str.rjust, cells, others)]), '|')
    print(flush=True)
