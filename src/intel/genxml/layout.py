"""The notation in which packets and state are described.

A description file holds a list LAYOUTS of command() and state() values. Each
line of their text is one field: a name, a position and options.

    enable     1.31              one bit of dword 1: a bool
    count      2.15:8            unsigned; the bits may run on into the next dword
    width      3.13:0  +1        stored minus one
    base       4.47:12 address   an address or offset: its bits stay in place
    bias       6.13:1  s4.8      fixed point, signed or unsigned (u4.8): a float
    scale      7.31:0  float
    x          8.15:0  int
    entry[16]  9.3:0   step=4    an array; the step, in bits, defaults to the width
    mode       1.3:2   @9        only on that generation; a field that moved has a line for each
    -          1.6:0             bits that have no effect here, such as cache controls

Text after # is a comment. A field that a generation lacks unpacks as zero.
"""

import re
from typing import NamedTuple, Optional, Union

GENERATIONS = (9, 12)

# One length, or one for each generation that has the layout.
Dwords = Union[int, dict[int, int]]


class Field(NamedTuple):
    name: str
    dword: int
    low: int
    width: int
    kind: str  # bool, uint, int, float, address, ufixed or sfixed
    fraction: int
    bias: int
    elements: int  # 0 unless it is an array.
    step: int
    generations: tuple[int, ...]


class Layout(NamedTuple):
    name: str
    dwords: dict[int, int]
    fields: list[Field]
    hardware_name: str = ''
    opcode: Optional[int] = None  # The top half of the first dword.
    variable: bool = False
    exact: bool = False


def parse_field(line: str) -> Field:
    match = re.fullmatch(r'([\w-]+)(?:\[(\d+)\])?\s+(\d+)\.(\d+)(?::(\d+))?((?:\s+\S+)*)', line)
    if not match:
        raise ValueError(f'cannot read the field "{line}"')
    high, low = int(match[4]), int(match[5] or match[4])
    if not low <= high < 64:
        raise ValueError(f'the bits of "{line}" are out of order or out of range')
    width = high - low + 1
    field = Field(match[1], int(match[3]), low, width, 'bool' if width == 1 else 'uint', 0, 0,
                  int(match[2] or 0), width, GENERATIONS)

    for option in match[6].split():
        if option in ('uint', 'int', 'float', 'address'):
            field = field._replace(kind=option)
        elif option == '+1':
            field = field._replace(kind='uint', bias=1)
        elif option in ('@9', '@12'):
            field = field._replace(generations=(int(option[1:]),))
        elif option.startswith('step='):
            field = field._replace(step=int(option[5:]))
        elif fixed := re.fullmatch(r'([us])\d+\.(\d+)', option):
            field = field._replace(kind=fixed[1] + 'fixed', fraction=int(fixed[2]))
        else:
            raise ValueError(f'"{line}" has the unknown option {option}')
    return field


def field_bits(field: Field) -> int:
    """The field's mask, with the whole layout as one number."""
    first = 32 * field.dword + field.low
    return sum((1 << field.width) - 1 << first + i * field.step for i in range(field.elements or 1))


def state(name: str, dwords: Dwords, text: str = '') -> Layout:
    """State in memory, or a part that a command repeats."""
    lengths = dict.fromkeys(GENERATIONS, dwords) if isinstance(dwords, int) else dwords
    lines = [line.split('#')[0].strip() for line in text.splitlines()]
    fields = [parse_field(line) for line in lines if line]
    for field in fields:
        if field_bits(field).bit_length() > 32 * max(lengths.values()):
            raise ValueError(f'{field.name} lies outside {name}')
    return Layout(name, lengths, fields)


def command(name: str, hardware_name: str, opcode: int, dwords: Dwords, text: str = '', *,
            variable: bool = False, exact: bool = False) -> Layout:
    """A packet. `dwords` is its least length if it is `variable`.

    The description of an `exact` one is complete: any other bit that is set is a fault.
    """
    return state(name, dwords, text)._replace(hardware_name=hardware_name, opcode=opcode,
                                              variable=variable, exact=exact)


def mi(number: int) -> int:
    """The opcode of a memory-interface command, whose number is in bits 28:23."""
    return number << 7
