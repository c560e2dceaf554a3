"""Prints the C header for one description file: generate.py FILE.

For each layout NAME it holds
    struct gen_NAME
    GEN_NAME_DWORDS, the greatest length, and gen_NAME_dwords(ver)
    gen_unpack_NAME(ver, dwords), which returns the struct
    gen_pack_NAME(ver, dwords, &fields), which returns the end of what it wrote
and for each command GEN_CMD_NAME, its opcode. GEN_FILE_COMMANDS lists the commands as
initialisers of struct gen_command.
"""

import runpy
import sys
from pathlib import Path
from typing import Iterator

from layout import GENERATIONS, Field, Layout, field_bits


def c_type(field: Field) -> str:
    if field.kind == 'bool':
        return 'bool'
    if field.kind in ('float', 'ufixed', 'sfixed'):
        return 'float'
    if field.kind == 'int':
        return 'int32_t'
    bits = field.width + (field.low if field.kind == 'address' else 0)
    return 'uint64_t' if bits > 32 else 'uint32_t'


def place(field: Field) -> str:
    step = f' + {field.step} * i' if field.elements else ''
    return f'dw, {32 * field.dword + field.low}{step}, {field.width}'


def unpack_statement(field: Field, member: str) -> str:
    bits = f'gen_get_bits({place(field)})'
    signed = f'sign_extend({bits}, {field.width})'
    value = {
        'int': signed,
        'float': f'bits_to_float({bits})',
        'address': f'{bits} << {field.low}',
        'ufixed': f'{bits} / {1 << field.fraction}.0f',
        'sfixed': f'{signed} / {1 << field.fraction}.0f',
    }.get(field.kind, bits + ' + 1' * field.bias)
    return f'v.{member} = {value};'


def pack_statement(field: Field, member: str) -> str:
    value = f'v->{member}'
    if field.bias:
        value = f'{value} ? {value} - 1 : 0'
    elif field.kind == 'float':
        value = f'float_to_bits({value})'
    elif field.kind == 'address':
        value = f'{value} >> {field.low}'
    elif field.kind.endswith('fixed'):
        value = f'llroundf({value} * {1 << field.fraction})'
    return f'gen_set_bits({place(field)}, {value});'


def statements(layout: Layout, packing: bool) -> Iterator[str]:
    for field in layout.fields:
        if field.name == '-':
            continue
        member = field.name + ('[i]' if field.elements else '')
        text = pack_statement(field, member) if packing else unpack_statement(field, member)
        if field.elements:
            text = f'for (unsigned i = 0; i < {field.elements}; i++) {text}'
        having = [ver for ver in field.generations
                  if field_bits(field).bit_length() <= 32 * layout.dwords.get(ver, 0)]
        if not having:
            raise ValueError(f'no generation has {layout.name}.{field.name}')
        yield '   ' + (f'if (ver == {having[0]}) ' if len(having) == 1 else '') + text


def members(layout: Layout) -> list[str]:
    widest = sorted(layout.fields, key=lambda field: c_type(field) == 'bool', reverse=True)
    fields = {field.name: field for field in widest if field.name != '-'}
    return [f'   {c_type(f)} {f.name}{f"[{f.elements}]" if f.elements else ""};'
            for f in fields.values()] or ['   bool nothing;']


def layout_code(layout: Layout) -> Iterator[str]:
    name, upper = layout.name, layout.name.upper()
    yield from [f'struct gen_{name} {{', *members(layout), '};']
    yield f'#define GEN_{upper}_DWORDS {max(layout.dwords.values())}'
    yield f'static inline unsigned gen_{name}_dwords(unsigned ver)'
    yield f'{{ return ver == 9 ? {layout.dwords.get(9, 0)} : {layout.dwords.get(12, 0)}; }}'

    yield f'static inline struct gen_{name}'
    yield f'gen_unpack_{name}(UNUSED unsigned ver, UNUSED const uint32_t *dw) {{'
    yield from [f'   struct gen_{name} v = {{0}};', *statements(layout, False), '   return v;', '}']

    yield 'static inline uint32_t *'
    yield f'gen_pack_{name}(unsigned ver, uint32_t *dw, UNUSED const struct gen_{name} *v) {{'
    yield f'   unsigned length = gen_{name}_dwords(ver);'
    yield '   memset(dw, 0, length * sizeof(*dw));'
    if layout.opcode is not None:
        yield f'   dw[0] = gen_command_header({layout.opcode:#x}, length);'
    yield from [*statements(layout, True), '   return dw + length;', '}']
    if layout.opcode is not None:
        yield f'#define GEN_CMD_{upper} {layout.opcode:#x}'
    yield ''


def known_bits(layout: Layout, ver: int) -> str:
    if not layout.exact or ver not in layout.dwords:
        return 'NULL'
    bits = 0
    for field in layout.fields:
        bits |= field_bits(field) if ver in field.generations else 0
    words = [f'{bits >> 32 * i & 0xffffffff:#x}' for i in range(layout.dwords[ver])]
    return f'(const uint32_t[]){{{", ".join(words)}}}'


def command_row(layout: Layout) -> str:
    lengths = ', '.join(str(layout.dwords.get(ver, 0)) for ver in GENERATIONS)
    known = ', '.join(known_bits(layout, ver) for ver in GENERATIONS)
    return (f'   {{"{layout.hardware_name}", {layout.opcode:#x}, {int(layout.variable)}, '
            f'{{{lengths}}}, {{{known}}}}},')


def main() -> None:
    path = Path(sys.argv[1])
    layouts: list[Layout] = runpy.run_path(str(path))['LAYOUTS']
    print(f'/* Generated from {path.name}. */\n#pragma once\n#include "intel/genxml/gen_pack.h"\n')
    for layout in layouts:
        print('\n'.join(layout_code(layout)))
    rows = [command_row(layout) for layout in layouts if layout.opcode is not None]
    print(' \\\n'.join([f'#define {path.stem.upper()}_COMMANDS', *rows]))


if __name__ == '__main__':
    main()
