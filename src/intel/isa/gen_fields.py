"""Where each field lies in a 16-byte instruction. Writes gen_fields.h.

Every row yields get_NAME() and put_NAME(). Both take the generation, and a
source's number if the row has one position per source. Their callers pass
constants, so each call folds to a shift and a mask.
"""

from typing import NamedTuple, Union

from bit_ranges import pieces
from gen_opcodes import OPCODES, enum_name

Position = Union[str, list[str]]


class Field(NamedTuple):
    name: str
    gen9: Position  # Empty if the generation lacks the field.
    gen12: Position


FIELDS = [
    # Every instruction.
    Field('opcode', '6:0', '6:0'),
    Field('align16', '8', ''),
    Field('no_dd_clear', '9', ''),
    Field('no_dd_check', '10', ''),
    Field('swsb', '', '15:8'),
    Field('channel', '13:11 -2', '21:19 -2'),
    Field('atomic', '14', '32'),
    Field('thread_switch', '15', ''),
    Field('predicate', '19:16', '27:24'),
    Field('predicate_inverse', '20', '28'),
    Field('exec_size', '23:21', '18:16'),
    Field('compacted', '29', '29'),
    Field('breakpoint', '30', '30'),
    Field('flag', '33:32', '23:22'),
    Field('no_mask', '34', '31'),

    # These take their meaning from the opcode.
    Field('cmod', '27:24', '95:92'),
    Field('function', '27:24', '95:92'),
    Field('acc_write', '28', '33'),
    Field('branch_control', '28', '33'),
    Field('saturate', '31', '34'),

    # One and two sources.
    Field('dst_is_grf', '35', '50'),
    Field('dst_type', '40:37', '39:36'),
    Field('dst_subnr', '52:48', '55:51'),
    Field('dst_nr', '60:53', '63:56'),
    Field('dst_hstride', '62:61', '49:48'),
    Field('dst_indirect', '63', '35'),
    Field('dst_address_word', '60:57', '63:60'),
    Field('dst_address_offset', '47 56:48', '59:50'),
    Field('dst_write_mask', '51:48', ''),
    Field('dst_half', '52 -4', ''),
    Field('src_is_grf', ['41', '89'], ['66', '98']),
    Field('src_is_imm', ['42', '90'], ['46', '47']),
    Field('src_type', ['46:43', '94:91'], ['43:40', '91:88']),
    Field('src_subnr', ['68:64', '100:96'], ['71:67', '103:99']),
    Field('src_nr', ['76:69', '108:101'], ['79:72', '111:104']),
    Field('src_abs', ['77', '109'], ['44', '120']),
    Field('src_negate', ['78', '110'], ['45', '121']),
    Field('src_indirect', ['79', '111'], ['80', '112']),
    Field('src_hstride', ['81:80', '113:112'], ['65:64', '97:96']),
    Field('src_width', ['84:82', '116:114'], ['83:81', '115:113']),
    Field('src_vstride', ['88:85', '120:117'], ['87:84', '119:116']),
    Field('src_address_word', ['76:73', '108:105'], ['79:76', '111:108']),
    Field('src_address_offset', ['95 72:64', '121 104:96'], ['75:66', '107:98']),
    Field('src_swizzle', ['83:80 67:64', '115:112 99:96'], ''),
    Field('src_half', ['68 -4', '100 -4'], ''),
    Field('imm32', '127:96', '127:96'),
    Field('imm64', '127:64', '95:64 127:96'),

    # Three sources: Align16 on Gen9, Align1 on Gen12.
    Field('tern_dst_nr', '63:56', '63:56'),
    Field('tern_dst_subnr', '55:53 -2', '55:51'),
    Field('tern_dst_type', '48:46', '38:36'),
    Field('tern_dst_write_mask', '52:49', ''),
    Field('tern_dst_stride_is_two', '', '48'),
    Field('tern_is_float', '', '39'),
    Field('tern_nr', ['83:76', '104:97', '125:118'], ['79:72', '111:104', '127:120']),
    Field('tern_subnr', ['75:73 84 -1', '96:94 105 -1', '117:115 126 -1'],
          ['71:67', '103:99', '119:115']),
    Field('tern_type', ['45:43', '', ''], ['42:40', '90:88', '82:80']),
    Field('tern_is_half', ['', '36', '35'], ''),
    Field('tern_abs', ['37', '39', '41'], ['44', '86', '84']),
    Field('tern_negate', ['38', '40', '42'], ['45', '87', '85']),
    Field('tern_replicate', ['64', '85', '106'], ''),
    Field('tern_swizzle', ['72:65', '93:86', '114:107'], ''),
    Field('tern_is_grf', '', ['66', '98', '114']),
    Field('tern_is_imm', '', ['46', '', '47']),
    Field('tern_imm', '', ['79:64', '', '127:112']),
    Field('tern_hstride', '', ['65:64', '97:96', '113:112']),
    Field('tern_vstride', '', ['43 35', '91 83', '']),

    # Branches.
    Field('jip', '127:96', '127:96'),
    Field('uip', '95:64', '95:64'),

    # Sends. The "split" fields are those of the two-payload form.
    Field('sfid', '27:24', '95:92'),
    Field('eot', '127', '34'),
    Field('serialize', '', '33'),
    Field('desc', '126:96', '123:122 71:67 55:51 121:113 91:81'),
    Field('unsplit_ex_desc', '94:91 88:85 83:80 67:64 -16', ''),
    Field('split_ex_desc', '95:80 -6 67:64 -6', '127:124 97:96 65:64 47:35 103:99 -6'),
    Field('split_desc_in_a0', '77', '48'),
    Field('split_ex_desc_in_a0', '61', '49'),
    Field('split_ex_desc_subnr', '82:80 -2', '42:40 -2'),
    Field('split_src1_is_grf', '36', '98'),
    Field('split_src1_nr', '51:44', '111:104'),

    # Bits that the hardware ignores in some case, and that other compilers fill.
    Field('idle_src1', '94:89', '91:88'),
    Field('idle_src0_register', '95 88:64', '87:64 45:44'),
    Field('idle_high_dword', '127:96', '127:96'),
    Field('idle_imm_repeat', '127:112', '127:112'),
    Field('idle_dst', '63:47 40:35', '63:48 39:35'),
    Field('idle_branch_operands', '63:35', '63:48 45:35'),
    Field('idle_branch_uip', '95:64', '95:64'),
    Field('idle_send_regions', '84 62:61', ''),
    Field('idle_sends_types', '43:41', ''),
    Field('idle_ex_desc_length', '67:64', '103:99'),
]

INTEGER_TYPES_GEN9 = {'UD': 0, 'D': 1, 'UW': 2, 'W': 3, 'UQ': 8, 'Q': 9}
WIDE_TYPES_GEN12 = {'UW': 1, 'UD': 2, 'UQ': 3, 'W': 5, 'D': 6, 'Q': 7, 'HF': 9, 'F': 10, 'DF': 11}
REGISTER_TYPES_GEN12 = {**WIDE_TYPES_GEN12, 'UB': 0, 'B': 4}

# The codes on Gen9 and on Gen12. There, tern_is_float is bit 3 of every ternary type.
TYPE_CODES = {
    'register': ({**INTEGER_TYPES_GEN9, 'UB': 4, 'B': 5, 'DF': 6, 'F': 7, 'HF': 10},
                 REGISTER_TYPES_GEN12),
    'immediate': ({**INTEGER_TYPES_GEN9, 'UV': 4, 'VF': 5, 'V': 6, 'F': 7, 'DF': 10, 'HF': 11},
                  {**WIDE_TYPES_GEN12, 'UV': 0, 'V': 4, 'VF': 8}),
    'ternary': ({'F': 0, 'D': 1, 'UD': 2, 'DF': 3, 'HF': 4}, REGISTER_TYPES_GEN12),
}


def cases(field: Field) -> list[tuple[str, str]]:
    """Each C condition under which the field exists, with its position there."""
    found = []
    for ver, position in ((9, field.gen9), (12, field.gen12)):
        if isinstance(position, str):
            found.append((f'ver == {ver}', position))
        else:
            found += [(f'ver == {ver} && n == {n}', ranges) for n, ranges in enumerate(position)]
    return [(condition, ranges) for condition, ranges in found if ranges]


def print_accessors(field: Field) -> None:
    per_source = isinstance(field.gen9, list) or isinstance(field.gen12, list)
    selector = 'unsigned ver, unsigned n' if per_source else 'unsigned ver'

    print(f'GEN_INLINE uint64_t\nget_{field.name}(const struct gen_bits *b, {selector})\n{{')
    for condition, ranges in cases(field):
        terms = ' | '.join(f'(b->word[{p.word}] >> {p.shift} & {p.mask:#x}ull) << {p.value_shift}'
                           for p in pieces(ranges))
        print(f'   if ({condition})\n      return {terms};')
    print('   return 0;\n}\n')

    print(f'GEN_INLINE void\nput_{field.name}(struct gen_bits *b, {selector}, uint64_t v)\n{{')
    for condition, ranges in cases(field):
        print(f'   if ({condition}) {{')
        for p in pieces(ranges):
            print(f'      b->word[{p.word}] |= (v >> {p.value_shift} & {p.mask:#x}ull)'
                  f' << {p.shift};')
        print('   }')
    print('}\n')


def print_array(declarator: str, rows: list[list[str]]) -> None:
    print(f'static const uint8_t {declarator} = {{')
    for row in rows:
        print(f'   {{{", ".join(row)}}},')
    print('};\n')


def print_code_tables() -> None:
    """Both directions, indexed first by whether the device is Gen12."""
    for kind, generations in TYPE_CODES.items():
        print_array(f'gen_{kind}_type_codes[2][GEN_TYPE_COUNT]',
                    [[f'[GEN_TYPE_{name}] = {code}' for name, code in codes.items()]
                     for codes in generations])
        names = [{code: name for name, code in codes.items()} for codes in generations]
        print_array(f'gen_{kind}_types[2][16]',
                    [[f'GEN_TYPE_{row.get(code, "COUNT")}' for code in range(16)] for row in names])

    opcodes = [{op.gen9: enum_name(op) for op in OPCODES},
               {op.gen12: enum_name(op) for op in OPCODES}]
    print_array('gen_opcodes_by_number[2][128]',
                [[row.get(number, 'GEN_OP_COUNT') for number in range(128)] for row in opcodes])


if __name__ == '__main__':
    print('/* Generated by gen_fields.py. */\n#pragma once\n\n#include "intel/isa/gen_bits.h"\n')
    for each in FIELDS:
        print_accessors(each)
    print_code_tables()
