"""The hardware's opcodes, one row each. Writes gen_opcodes.h."""

import sys
from typing import NamedTuple, Optional

FLAGS = {
    'BRANCH': 'May change the instruction pointer.',
    'JIP': 'Has a jump offset.',
    'UIP': 'Has a second one, to where its channels resume.',
    'BRANCH_CONTROL': 'Has the branch_control bit.',
    'SEND': 'Sends a message.',
    'LOGIC': 'Negating a source inverts its bits.',
    'COMMUTATIVE': 'Its two sources may be swapped.',
    'INTEGER': 'Takes integer sources only.',
    'FLOAT': 'Takes float sources only.',
    'READS_ACC': 'Reads the accumulator without naming it.',
    'NO_MODIFIERS': 'Its sources cannot have negate or abs.',
    'NO_SATURATE': 'Its result cannot be saturated.',
    'NO_CMOD': 'Cannot have a conditional modifier.',
}


class Opcode(NamedTuple):
    name: str
    gen9: Optional[int]
    gen12: Optional[int]
    num_srcs: int
    has_dst: bool
    flags: str = ''


BITS = 'INTEGER NO_MODIFIERS NO_SATURATE'
LOGIC = 'LOGIC INTEGER NO_SATURATE'

OPCODES = [
    Opcode('illegal', 0x00, 0x00, 0, False),
    Opcode('mov', 0x01, 0x61, 1, True),
    Opcode('sel', 0x02, 0x62, 2, True),
    Opcode('csel', 0x12, 0x72, 3, True),
    Opcode('not', 0x04, 0x64, 1, True, LOGIC),
    Opcode('and', 0x05, 0x65, 2, True, LOGIC + ' COMMUTATIVE'),
    Opcode('or', 0x06, 0x66, 2, True, LOGIC + ' COMMUTATIVE'),
    Opcode('xor', 0x07, 0x67, 2, True, LOGIC + ' COMMUTATIVE'),
    Opcode('shr', 0x08, 0x68, 2, True, 'INTEGER'),
    Opcode('shl', 0x09, 0x69, 2, True, 'INTEGER'),
    Opcode('asr', 0x0c, 0x6c, 2, True, 'INTEGER'),
    Opcode('ror', None, 0x6e, 2, True, BITS),
    Opcode('rol', None, 0x6f, 2, True, BITS),
    Opcode('cmp', 0x10, 0x70, 2, True, 'NO_SATURATE'),
    Opcode('cmpn', 0x11, 0x71, 2, True, 'NO_SATURATE'),
    Opcode('bfrev', 0x17, 0x77, 1, True, BITS + ' NO_CMOD'),
    Opcode('bfe', 0x18, 0x78, 3, True, BITS + ' NO_CMOD'),
    Opcode('bfi1', 0x19, 0x79, 2, True, BITS + ' NO_CMOD'),
    Opcode('bfi2', 0x1a, 0x7a, 3, True, BITS + ' NO_CMOD'),
    Opcode('jmpi', 0x20, 0x20, 0, False, 'BRANCH JIP'),
    Opcode('if', 0x22, 0x22, 0, False, 'BRANCH JIP UIP BRANCH_CONTROL'),
    Opcode('else', 0x24, 0x24, 0, False, 'BRANCH JIP UIP BRANCH_CONTROL'),
    Opcode('endif', 0x25, 0x25, 0, False, 'BRANCH JIP'),
    Opcode('while', 0x27, 0x27, 0, False, 'BRANCH JIP'),
    Opcode('break', 0x28, 0x28, 0, False, 'BRANCH JIP UIP'),
    Opcode('cont', 0x29, 0x29, 0, False, 'BRANCH JIP UIP'),
    Opcode('halt', 0x2a, 0x2a, 0, False, 'BRANCH JIP UIP'),
    Opcode('goto', 0x2e, 0x2e, 0, False, 'BRANCH JIP UIP BRANCH_CONTROL'),
    Opcode('join', 0x2f, 0x2f, 0, False, 'BRANCH JIP'),
    Opcode('call', 0x2c, 0x2c, 0, True, 'BRANCH JIP'),
    Opcode('ret', 0x2d, 0x2d, 1, False, 'BRANCH'),
    Opcode('wait', 0x30, None, 1, False),
    Opcode('sync', None, 0x01, 1, False),
    Opcode('send', 0x31, 0x31, 2, True, 'SEND'),
    Opcode('sendc', 0x32, 0x32, 2, True, 'SEND'),
    Opcode('sends', 0x33, None, 2, True, 'SEND'),
    Opcode('sendsc', 0x34, None, 2, True, 'SEND'),
    Opcode('math', 0x38, 0x38, 2, True, 'NO_CMOD'),
    Opcode('add', 0x40, 0x40, 2, True, 'COMMUTATIVE'),
    Opcode('mul', 0x41, 0x41, 2, True, 'COMMUTATIVE'),
    Opcode('avg', 0x42, 0x42, 2, True, 'INTEGER COMMUTATIVE'),
    Opcode('frc', 0x43, 0x43, 1, True, 'FLOAT NO_SATURATE'),
    Opcode('rndu', 0x44, 0x44, 1, True, 'FLOAT'),
    Opcode('rndd', 0x45, 0x45, 1, True, 'FLOAT'),
    Opcode('rnde', 0x46, 0x46, 1, True, 'FLOAT'),
    Opcode('rndz', 0x47, 0x47, 1, True, 'FLOAT'),
    Opcode('mac', 0x48, 0x48, 2, True, 'READS_ACC'),
    Opcode('mach', 0x49, 0x49, 2, True, 'INTEGER READS_ACC NO_SATURATE NO_CMOD'),
    Opcode('lzd', 0x4a, 0x4a, 1, True, 'INTEGER'),
    Opcode('fbh', 0x4b, 0x4b, 1, True, BITS + ' NO_CMOD'),
    Opcode('fbl', 0x4c, 0x4c, 1, True, BITS + ' NO_CMOD'),
    Opcode('cbit', 0x4d, 0x4d, 1, True, BITS + ' NO_CMOD'),
    Opcode('addc', 0x4e, 0x4e, 2, True, BITS + ' COMMUTATIVE'),
    Opcode('subb', 0x4f, 0x4f, 2, True, 'INTEGER NO_MODIFIERS'),
    Opcode('dp4a', None, 0x58, 3, True, 'INTEGER NO_MODIFIERS'),
    Opcode('pln', 0x5a, None, 2, True, 'FLOAT NO_MODIFIERS'),
    Opcode('mad', 0x5b, 0x5b, 3, True),
    Opcode('lrp', 0x5c, None, 3, True, 'FLOAT'),
    Opcode('nop', 0x7e, 0x60, 0, False),
    Opcode('movi', 0x03, 0x63, 2, True, 'NO_CMOD'),
    Opcode('smov', 0x0a, None, 2, True, 'NO_MODIFIERS NO_SATURATE NO_CMOD'),
    Opcode('brd', 0x21, 0x21, 0, False, 'BRANCH JIP'),
    Opcode('brc', 0x23, 0x23, 0, False, 'BRANCH JIP UIP'),
    Opcode('calla', 0x2b, 0x2b, 0, True, 'BRANCH JIP'),
    Opcode('sad2', 0x50, None, 2, True, 'INTEGER'),
    Opcode('sada2', 0x51, None, 2, True, 'INTEGER READS_ACC'),
    Opcode('dp4', 0x54, None, 2, True, 'FLOAT'),
    Opcode('dph', 0x55, None, 2, True, 'FLOAT'),
    Opcode('dp3', 0x56, None, 2, True, 'FLOAT'),
    Opcode('dp2', 0x57, None, 2, True, 'FLOAT'),
    Opcode('line', 0x59, None, 2, True, 'FLOAT'),
    Opcode('madm', 0x5d, None, 3, True, 'FLOAT'),
]

HEADER = '''\
/* Generated by gen_opcodes.py. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum gen_opcode {{
{names}
   GEN_OP_COUNT,
}};

enum gen_opcode_flag {{
{flags}
}};

/* The hardware number of an opcode that a generation lacks. */
#define GEN_OPCODE_ABSENT 0xff

struct gen_opcode_info {{
   const char *name;
   uint8_t num_srcs; /* At most: math, movi and send may leave the second null. */
   bool has_dst;
   uint16_t flags; /* enum gen_opcode_flag */
   uint8_t gen9, gen12;
}};

static const struct gen_opcode_info gen_opcode_infos[GEN_OP_COUNT] = {{
{infos}
}};
'''


def enum_name(op: Opcode) -> str:
    return f'GEN_OP_{op.name.upper()}'


def info_row(op: Opcode) -> str:
    flags = ' | '.join(f'GEN_OPF_{flag}' for flag in op.flags.split()) or '0'
    numbers = ', '.join('GEN_OPCODE_ABSENT' if n is None else hex(n) for n in (op.gen9, op.gen12))
    return f'   {{"{op.name}", {op.num_srcs}, {str(op.has_dst).lower()}, {flags}, {numbers}}},'


if __name__ == '__main__':
    sys.stdout.write(HEADER.format(
        names='\n'.join(f'   {enum_name(op)},' for op in OPCODES),
        flags='\n'.join(f'   GEN_OPF_{flag} = 1 << {bit}, /* {meaning} */'
                        for bit, (flag, meaning) in enumerate(FLAGS.items())),
        infos='\n'.join(info_row(op) for op in OPCODES)))
