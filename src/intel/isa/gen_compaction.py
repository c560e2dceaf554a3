"""The layouts of 8-byte instructions. Writes gen_compaction.h.

Each form yields pack_FORM() and unpack_FORM(). A pattern is found without
gathering its bits: the instruction is masked where it lies, and a multiplier
chosen here hashes every pattern of the table to a slot of its own.
"""

import random
from typing import NamedTuple

import compaction_patterns as patterns
from bit_ranges import c_words, pieces, scatter


class Copy(NamedTuple):
    full: str
    compact: str


class Index(NamedTuple):
    full: str
    compact: str
    patterns: list[int]


class Form(NamedTuple):
    name: str
    copies: list[Copy]
    indices: list[Index]
    # The caller turns this dword to and from the short immediate.
    immediate: str = ''


GEN9_COPIES = [Copy('6:0', '6:0'), Copy('30', '7'), Copy('28', '23'), Copy('27:24', '27:24'),
               Copy('60:53', '47:40'), Copy('76:69', '55:48')]
GEN9_INDICES = [
    Index('33:31 23:12 10:9 34 8', '12:8', patterns.GEN9_CONTROL),
    Index('63:61 94:89 46:35', '17:13', patterns.GEN9_TYPES),
    Index('100:96 68:64 52:48', '22:18', patterns.GEN9_SUBREGISTERS),
    Index('88:77', '34:30', patterns.GEN9_REGIONS),
]

GEN12_COPIES = [Copy('6:0', '6:0'), Copy('30', '7'), Copy('15:8', '15:8'),
                Copy('63:56', '23:16'), Copy('79:72', '47:40')]
GEN12_INDICES = [
    Index('95:92 34:31 28:16', '28:24', patterns.GEN12_CONTROL),
    Index('98 91:88 66 50:46 43:35', '34:30', patterns.GEN12_TYPES),
    Index('103:99 71:67 55:51', '39:35', patterns.GEN12_SUBREGISTERS),
    Index('87:80 65:64 45:44', '51:48', patterns.GEN12_SRC0_REGIONS),
]

FORMS = [
    Form('gen9', GEN9_COPIES + [Copy('108:101', '63:56')],
         GEN9_INDICES + [Index('120:109', '39:35', patterns.GEN9_REGIONS)]),
    Form('gen9_immediate', GEN9_COPIES + [Copy('103:96', '63:56'), Copy('108:104', '39:35')],
         GEN9_INDICES, '127:96'),
    Form('gen9_ternary',
         [Copy('6:0', '6:0'), Copy('62:56', '18:12'), Copy('31:30', '31:30'),
          Copy('64', '28'), Copy('85', '32'), Copy('106', '33'),
          Copy('75:73', '36:34'), Copy('96:94', '39:37'), Copy('117:115', '42:40'),
          Copy('82:76', '49:43'), Copy('103:97', '56:50'), Copy('124:118', '63:57')],
         [Index('36:32 28:8', '9:8', patterns.GEN9_TERNARY_CONTROL),
          Index('126:125 105:104 84:83 114:107 93:86 72:65 55:37', '11:10',
                patterns.GEN9_TERNARY_SOURCES)]),
    Form('gen12', GEN12_COPIES + [Copy('111:104', '63:56')],
         GEN12_INDICES + [Index('121:112 97:96', '55:52', patterns.GEN12_SRC1_REGIONS)]),
    Form('gen12_immediate', GEN12_COPIES + [Copy('107:96', '63:52')], GEN12_INDICES, '127:96'),
    Form('gen12_ternary', GEN12_COPIES + [Copy('127:120', '55:48'), Copy('111:104', '63:56')],
         [Index('95:92 90:88 82:80 50 48 42:36 34:31 28:16', '28:24',
                patterns.GEN12_TERNARY_CONTROL),
          Index('114:112 98:96 91 87:83 66:64 47:43 35', '34:30', patterns.GEN12_TERNARY_SOURCES),
          Index('119:115 103:99 71:67 55:51', '39:35', patterns.GEN12_TERNARY_SUBREGISTERS)]),
]

SLOT_BITS = 7


def slot(bits: int, multipliers: tuple[int, int]) -> int:
    """The same function as find_pattern() in gen_compact.c."""
    return (bits * multipliers[0] + (bits >> 64) * multipliers[1]) % 2**64 >> 64 - SLOT_BITS


def perfect_multipliers(keys: set[int]) -> tuple[int, int]:
    generator = random.Random(0)
    while True:
        multipliers = generator.getrandbits(64), generator.getrandbits(64)
        if len({slot(key, multipliers) for key in keys}) == len(keys):
            return multipliers


def print_table(name: str, index: Index, immediate: int) -> None:
    whole = [scatter(index.full, pattern) for pattern in index.patterns]
    keys = [bits & ~immediate for bits in whole]
    multipliers = perfect_multipliers(set(keys))

    # Where the immediate hides the difference between patterns, take the plainest.
    slots = [0] * 2**SLOT_BITS
    for number in sorted(range(len(keys)), key=lambda n: whole[n] & immediate, reverse=True):
        slots[slot(keys[number], multipliers)] = number

    print(f'static const struct gen_pattern_table {name} = {{')
    print(f'   .mask = {c_words(scatter(index.full) & ~immediate)},')
    print(f'   .multipliers = {{{multipliers[0]:#x}ull, {multipliers[1]:#x}ull}},')
    print(f'   .slots = {{{", ".join(map(str, slots))}}},')
    print(f'   .patterns = {{{", ".join(map(c_words, keys))}}},\n}};\n')


def print_pack(form: Form) -> None:
    kept = 0
    for ranges in [copy.full for copy in form.copies] + [index.full for index in form.indices]:
        kept |= scatter(ranges)
    lost = ~kept % 2**128

    print(f'GEN_INLINE bool\npack_{form.name}(const struct gen_bits *b, uint64_t *out)\n{{')
    print(f'   if (b->word[0] & {lost % 2**64:#x}ull || b->word[1] & {lost >> 64:#x}ull)')
    print('      return false;\n\n   uint64_t c = GEN_COMPACTED_BIT;\n   unsigned index;')
    for number, index in enumerate(form.indices):
        (field,) = pieces(index.compact)
        print(f'   if (!find_pattern(&{form.name}_{number}, b, &index))\n      return false;')
        print(f'   c |= (uint64_t)index << {field.shift};')
    for copy in form.copies:
        (full,), (short,) = pieces(copy.full), pieces(copy.compact)
        assert full.mask == short.mask, copy
        print(f'   c |= (b->word[{full.word}] >> {full.shift} & {full.mask:#x}) << {short.shift};')
    print('   *out = c;\n   return true;\n}\n')


def print_unpack(form: Form) -> None:
    print(f'static struct gen_bits\nunpack_{form.name}(uint64_t c)\n{{')
    print('   struct gen_bits b = {0};')
    for number, index in enumerate(form.indices):
        (field,) = pieces(index.compact)
        assert len(index.patterns) == field.mask + 1, index.full
        for word in range(2):
            print(f'   b.word[{word}] |= {form.name}_{number}'
                  f'.patterns[c >> {field.shift} & {field.mask:#x}].word[{word}];')
    for copy in form.copies:
        (full,), (short,) = pieces(copy.full), pieces(copy.compact)
        print(f'   b.word[{full.word}] |= (c >> {short.shift} & {full.mask:#x}) << {full.shift};')
    print('   return b;\n}\n')


if __name__ == '__main__':
    print('/* Generated by gen_compaction.py, for gen_compact.c alone. */\n')
    print(f'static_assert(SLOT_BITS == {SLOT_BITS}, "the hashes must agree");\n')
    for each in FORMS:
        for position, table in enumerate(each.indices):
            print_table(f'{each.name}_{position}', table, scatter(each.immediate))
        print_pack(each)
        print_unpack(each)
