"""The notation for bit positions in the field and compaction tables.

'95 72:64' is a 10-bit value whose top bit is bit 95 of the instruction and
whose other bits are bits 72 to 64. '-3' stands for three bits of the value that
are not stored. No range crosses a 64-bit word.
"""

from typing import Iterator, NamedTuple


class Piece(NamedTuple):
    word: int
    shift: int  # In the word.
    value_shift: int
    mask: int


def pieces(ranges: str) -> Iterator[Piece]:
    value_shift = 0
    for text in reversed(ranges.split()):
        if text.startswith('-'):
            value_shift -= int(text)
            continue
        ends = [int(end) for end in text.split(':')]
        high, low = ends[0], ends[-1]
        assert high >= low and high // 64 == low // 64, text
        yield Piece(low // 64, low % 64, value_shift, (1 << high - low + 1) - 1)
        value_shift += high - low + 1


def scatter(ranges: str, value: int = -1) -> int:
    """The 128-bit instruction that holds only this value; by default, the mask."""
    return sum((value >> p.value_shift & p.mask) << 64 * p.word + p.shift for p in pieces(ranges))


def c_words(bits: int) -> str:
    """An initialiser for struct gen_bits."""
    return f'{{{{{bits % 2**64:#x}ull, {bits >> 64:#x}ull}}}}'
