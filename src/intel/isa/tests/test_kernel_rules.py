"""For each rule that spans instructions: a valid kernel, and the edit that breaks the rule."""

import re
import unittest

from isa_testing import HERE, assemble, complaint

FLOW = '''
start:
(W) mov (8|M0) r112.0<1>:ud r0.0<8;8,1>:ud
cmp (16|M0) (lt)f0.0 null<1>:f r2.0<8;8,1>:f 0.0:f
(f0.0) halt (16|M0) last_halt tail
loop:
(f0.0) if (16|M0) otherwise joined
(f0.0) break (16|M0) before_else repeat
before_else:
else.b (16|M0) filler joined
otherwise:
add (16|M0) r4.0<1>:f r4.0<8;8,1>:f r6.0<0;1,0>:f
filler:
nop
joined:
endif (16|M0) repeat
repeat:
(f0.0) while (16|M0) loop
last_halt:
halt (16|M0) tail tail
tail:
'''

KERNELS = {
    'skl': FLOW + '''
math.pow (8|M0) r8.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:f
mov (8|M0) r10.0<1>:f r8.0<8;8,1>:f
(W) send (8|M0) null r112 0x27 0x02000010 {EOT}
end:
''',
    'tgl': FLOW + '''
(W) mov (1|M0) r8.0<1>:ud sr0.2<0;1,0>:ud {@1}
mul (8|M0) acc0.0<1>:f r2.0<8;8,1>:f 2.0:f {@1}
(W) send.dc0 (8|M0) r9 r8 null 0x0 0x02184200 {$0}
(W) mov (8|M0) acc0.0<1>:f 0.0:f
(W) send.ts (8|M0) null r112 null 0x0 0x02000000 {EOT,@1}
end:
''',
}

SEND = '(W) send.dc0 (8|M0) r9 r8 null 0x0'

# Platform, old text, new text, and a part of the rule.
ALWAYS_REJECTED = [
    ('skl', '0x27 0x02000010 {EOT}', '0x7 0x02000010', 'no send ends'),
    ('skl', 'endif (16|M0) repeat', 'nop', 'has no endif'),
    ('skl', '(f0.0) if (16|M0) otherwise joined', 'nop', 'without an if'),
    ('skl', 'endif (16|M0) repeat', 'endif (16|M0) end', 'land on an instruction'),
    ('skl', 'end:', '(W&f0.0) jmpi end\nend:\nwait n0.0<0;1,0>:ud', 'runs off the end'),
    ('skl', 'endif (16|M0) repeat', 'endif (16|M0) loop', 'endif must jump forward'),
    ('skl', 'start:', 'while (16|M0) tail', 'while must jump backward'),
    ('skl', 'before_else repeat', 'tail repeat', 'not past UIP'),
    ('skl', 'otherwise joined', 'otherwise repeat', 'the UIP of if'),
    ('skl', 'otherwise joined', 'before_else joined', 'the JIP of if'),
    ('tgl', 'else.b', 'else', 'without branch control'),
    ('skl', 'before_else repeat', 'before_else last_halt', 'the UIP of break'),
    ('skl', 'before_else repeat', 'otherwise repeat', 'the JIP of break'),
    ('tgl', 'halt (16|M0) tail tail', 'nop', 'an unconditional halt'),
    ('skl', '(lt)f0.0', '(lt)f1.0', 'a written flag'),
    ('skl', 'mov (8|M0) r10', 'mov (16|M0) r10', 'pow may not be followed'),
    ('tgl', '{EOT,@1}', '{EOT}', 'ends the thread needs @1'),
    ('tgl', ':ud {@1}', ':ud', 'a use of sr0, cr0 or ce0 needs @1'),
    ('tgl', ':f {@1}', ':f', 'the instruction after a use'),
    ('tgl', '\nloop:', f'\nloop:\n{SEND} a0.0', 'a NoMask send'),
    ('tgl', 'r6.0<0;1,0>:f', 'r6.0<4;1,0>:f', 'at most two registers'),
]

STRICTLY_REJECTED = [
    ('skl', 'else.b (16|M0) filler', 'else (16|M0) joined', 'join at a nop'),
    ('skl', 'r6.0<0;1,0>:f', 'r4.1<0;1,0>:f', 'the first half overwrites'),
    ('tgl', '(W) mov (8|M0) acc0.0<1>:f 0.0:f', '', 'accumulator must be zeroed'),
    ('tgl', 'nop', 'mul (8|M0) r9.0<1>:d -r9.0<8;8,1>:d 3:w', 'neither factor'),
    ('tgl', '(W) mov (8|M0) r112', 'mov (8|M0) r112', 'the first instruction'),
    ('tgl', '\nloop:', f'\n{SEND} 0x02184200\nloop:', 'a NoMask send'),
    ('tgl', 'start:', f'if (16|M0) L1 L1\n{SEND} 0x02184200\nL1:\nendif (16|M0) L2\nL2:',
     'a NoMask send'),
    ('tgl', 'start:', f'L1:\n{SEND} 0x02184200\n(f0.0) while (16|M0) L1', 'a NoMask send'),
]


def edited(platform, old, new):
    assert KERNELS[platform].count(old) == 1, old
    return assemble(platform, KERNELS[platform].replace(old, new))


def c_strings(pattern, text):
    """The literal that the pattern's group matches, with adjacent pieces joined."""
    return [re.sub(r'"\s*"', '', found)[1:-1] for found in re.findall(pattern, text, re.S)]


class KernelRules(unittest.TestCase):
    def test_the_kernels_are_valid(self):
        for platform, text in KERNELS.items():
            for padding in (0, 8, 40):
                code = assemble(platform, text) + bytes(padding)
                self.assertEqual(complaint(platform, 'strict', code), '')

    def test_rejected_at_both_levels(self):
        for platform, old, new, rule in ALWAYS_REJECTED:
            with self.subTest(rule):
                code = edited(platform, old, new)
                self.assertIn(rule, complaint(platform, 'validate', code))
                self.assertIn(rule, complaint(platform, 'strict', code))

    def test_rejected_at_the_strict_level(self):
        for platform, old, new, rule in STRICTLY_REJECTED:
            with self.subTest(rule):
                code = edited(platform, old, new)
                self.assertEqual(complaint(platform, 'validate', code), '')
                self.assertIn(rule, complaint(platform, 'strict', code))

    def test_the_message_names_the_place(self):
        code = edited('skl', 'endif (16|M0) repeat', 'endif (8|M0) loop')
        self.assertEqual(complaint('skl', 'validate', code),
                         'byte 128: endif must jump forward: endif (8|M0) L48\n')

    def test_every_rule_has_a_case(self):
        literal = r'((?:"[^"]*"\s*)*"[^"]*")'
        rules = [rule for path in HERE.parent.glob('*.c')
                 for rule in c_strings(r'REQUIRE\([^"]*' + literal, path.read_text())]
        inst_cases = (HERE / 'test_inst_rules.c').read_text()
        cases = c_strings(r'  REJECTS\([^"]*' + literal, inst_cases)
        cases += [rule for *_, rule in ALWAYS_REJECTED + STRICTLY_REJECTED]

        self.assertGreater(len(rules), 100)
        self.assertEqual([rule for rule in rules if not any(case in rule for case in cases)], [])


if __name__ == '__main__':
    unittest.main()
