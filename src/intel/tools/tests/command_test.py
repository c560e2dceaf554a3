"""The options, messages and exit statuses of the tarn command."""

import json
import os
import random
import re
import struct
import subprocess
import unittest
from pathlib import Path

import iga_compare
from harness import EXAMPLE, PLATFORMS, ToolTest, run, tarn

CONSTANTS = '''#version 450
layout(constant_id = 0) const bool flag = %s;
layout(constant_id = 1) const int signed_ = %s;
layout(constant_id = 2) const uint unsigned_ = %s;
layout(constant_id = 3) const float real = %s;
layout(binding = 0) buffer Out { uint a; int b; uint c; float d; };
void main() { a = flag ? 5u : 9u; b = signed_; c = unsigned_; d = real; }
'''


class Usage(ToolTest):
    def test_help_and_version(self):
        for arguments in ['--help'], ['compile', '--help'], ['disasm', '-h']:
            self.assertIn(b'usage: tarn compile', self.succeed(*arguments))
        self.assertRegex(self.succeed('--version'), rb'^tarn \d+\.\d+\.\d+\n$')

    def test_the_manual_has_every_option(self):
        manual = (EXAMPLE.parents[1] / 'command-line.md').read_text()
        options = re.findall(r'^  (-\S+)', self.succeed('--help').decode(), re.MULTILINE)
        self.assertGreater(len(options), 5)
        for option in options:
            self.assertIn(f'| `{option}', manual)

    def test_bad_usage_is_status_2_and_names_the_fault(self):
        for line, fault in [
                ('', 'command'), ('frobnicate', 'frobnicate'), ('compile', 'needs a file'),
                ('compile --frob a', '--frob'), ('compile -Sx a', '-x'), ('compile a -p', '-p'),
                ('compile --json=1 a', '--json=1'), ('compile -p hsw a', 'hsw'),
                ('compile --simd 12 a', '12'), ('compile --simd 8x a', '8x'),
                ('compile --spec 1 a', '--spec'), ('compile --spec 1= a', '1='),
                ('compile --spec x=1 a', 'x=1'), ('compile --spec -1=1 a', '-1=1'),
                ('compile --spec 4294967296=1 a', '4294967296'), ('compile -o c a b', 'one file'),
                ('compile -j0 a', '-j'), ('compile -j 2x a', '2x'), ('diff a', 'two files'),
                ('compile -D =1 a', '=1'), ('compile --stage pixel a', 'pixel'),
                ('disasm', 'one file'), ('disasm a b', 'one file'), ('disasm -S a', '-S')]:
            with self.subTest(line):
                result = tarn(*line.split())
                self.assertEqual((result.returncode, result.stdout), (2, b''))
                self.assertIn(fault, result.stderr.decode())

    def test_debug_flags(self):
        listing = self.succeed('compile', env={'TARN_DEBUG': 'help'}).decode()
        flags = re.findall(r'^  (\S+)', listing, re.MULTILINE)
        self.assertIn('validate', flags)
        result = tarn('compile', '--json', self.assemble(), env={'TARN_DEBUG': ','.join(flags)})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(len(json.loads(result.stdout)['shaders']), 2)
        self.assertIn(b'store_output', result.stderr)

        result = tarn('compile', 'both.spv', env={'TARN_DEBUG': 'validate,valid'})
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"'valid'", result.stderr)


class Compile(ToolTest):
    def test_the_example_prints_what_iga64_does(self):
        for platform in PLATFORMS:
            text = self.succeed('compile', '-p', platform, '-S', '-o', 'kernel', EXAMPLE)
            self.assertIn(b'halt', text)
            self.assertEqual(self.succeed('disasm', '-p', platform, 'kernel'),
                             re.sub(rb'// .*\n', b'', text))
            self.assertEqual(iga_compare.differences(platform, 'kernel', text.decode()), [])

    def test_the_library_example_prints_the_same(self):
        spirv = Path(self.assemble()).read_bytes()
        result = run([os.environ['LIBRARY_EXAMPLE']], input=spirv, check=True)
        assembly = self.succeed('compile', '-S', '--entry', 'vs', 'both.spv')
        self.assertEqual(result.stdout, assembly)

    def test_every_entry_point_compiles_unless_one_is_named(self):
        self.assertEqual([(s['entry'], s['stage']) for s in self.shaders(self.assemble())],
                         [('vs', 'vert'), ('fs', 'frag')])
        self.assertEqual([s['entry'] for s in self.shaders('--entry', 'fs', 'both.spv')], ['fs'])
        self.refuse("both.spv: there is no entry point 'ps'; it has vs, fs",
                    'compile', '--entry', 'ps', 'both.spv')

    def test_summary_stats_and_json_agree(self):
        arguments = ['-p', 'skl', '--entry', 'fs', '--simd', '32', self.assemble()]
        document = json.loads(self.succeed('compile', '--json', '-S', *arguments))
        self.assertEqual(document['format'], 1)
        [shader] = document['shaders']
        expected = {'file': 'both.spv', 'entry': 'fs', 'stage': 'frag', 'platform': 'skl',
                    'simd': 32, 'sends': 2, 'loops': 0, 'spills': 0, 'fills': 0}
        self.assertEqual({key: shader[key] for key in expected}, expected)
        self.assertGreater(shader['cycles'], 0)
        self.assertIsInstance(shader['compile_ms'], float)

        lines = iga_compare.normalised(shader['assembly'])
        count = sum(not line.endswith(':') and 'nop' not in line for line in lines)
        self.assertEqual(shader['instructions'], count)
        self.assertEqual(self.succeed('compile', *arguments).decode(),
                         f'both.spv: fs (frag, skl): SIMD32, {count} instructions, 2 sends, '
                         '0 spills\n')
        self.assertRegex(self.succeed('compile', '--stats', *arguments).decode(),
                         rf'\n  instructions +{count}\n')
        listing = self.succeed('compile', '--stats', '-S', *arguments).decode()
        self.assertEqual(iga_compare.normalised(listing), lines)

    def test_several_listings_have_headings(self):
        text = self.succeed('compile', '-S', self.assemble()).decode()
        self.assertEqual(re.findall('^// both.spv: .*', text, re.MULTILINE),
                         ['// both.spv: vs (vert, tgl)', '// both.spv: fs (frag, tgl)'])

    def test_vertex_shaders_stay_simd8(self):
        self.assemble()
        for simd in 8, 16, 32:
            shaders = self.shaders('--simd', str(simd), 'both.spv')
            self.assertEqual([shader['simd'] for shader in shaders], [8, simd])

    def test_a_width_that_the_workgroup_rules_out(self):
        self.write('big.comp', '#version 450\nlayout(local_size_x = 1024) in;\nvoid main() {}\n')
        self.refuse('big.comp: .*SIMD8', 'compile', '--simd', '8', 'big.comp')

    def test_constants_are_read_by_their_type(self):
        self.write('default.comp', CONSTANTS % ('false', '1', '1u', '1.0'))
        self.write('set.comp', CONSTANTS % ('true', '-3', '4000000000u', '2.0'))
        options = [f'--spec={pair}' for pair in '3=7 0=true 1=-3 2=0xee6b2800 3=2 9=1'.split()]
        expected = self.code('set.comp')
        self.assertEqual(self.code(*options, 'default.comp'), expected)
        self.assertNotEqual(self.code('default.comp'), expected)
        self.refuse(r'default.comp: .*1\.5', 'compile', '--spec', '1=1.5', 'default.comp')

    def test_link(self):
        alone = self.shaders(self.assemble())
        linked = self.shaders('--link', 'both.spv')
        self.assertLess(linked[0]['instructions'], alone[0]['instructions'])
        self.refuse('both.spv: .*pipeline', 'compile', '--link', 'both.spv', 'both.spv')
        self.refuse('both.spv: ', 'compile', '--link', '--entry', 'fs', 'both.spv', 'both.spv')

    def test_link_with_tessellation(self):
        self.write('a.tesc', '#version 450\nlayout(vertices = 3) out;\n'
                             'layout(location = 0) out vec4 v[];\n'
                             'void main() { v[gl_InvocationID] = sin(gl_in[0].gl_Position); }\n')
        self.write('a.tese', '#version 450\nlayout(quads) in;\nvoid main() {}\n')
        self.write('a.frag', '#version 450\nvoid main() {}\n')
        [alone] = self.shaders('a.tesc')
        linked = self.shaders('--link', 'a.frag', 'a.tesc', 'a.tese')
        self.assertEqual([shader['stage'] for shader in linked], ['frag', 'tesc', 'tese'])
        self.assertLess(linked[1]['sends'], alone['sends'])
        self.refuse('a.frag: .*needs both a control and an evaluation', 'compile', '--link',
                    'a.tesc', 'a.frag')

    def test_a_pipeline_fails_as_a_whole(self):
        result = self.refuse('gone: cannot read', 'compile', '--json', '--link', '--entry', 'vs',
                             self.assemble(), 'gone')
        shaders = json.loads(result.stdout)['shaders']
        self.assertEqual(sorted(s['file'] for s in shaders if 'error' in s), ['both.spv', 'gone'])


class BadInput(ToolTest):
    def test_the_other_files_still_compile(self):
        spirv = Path(self.assemble()).read_bytes()
        self.write('bad.spv', spirv[:20] + struct.pack('<HH', 17, 0) + spirv[24:])
        result = self.refuse(r'bad.spv: word 5: \w', 'compile', '--json', 'bad.spv', 'both.spv')
        bad, *good = json.loads(result.stdout)['shaders']
        self.assertEqual(result.stderr.decode(), 'tarn: {file}: {error}\n'.format(**bad))
        self.assertEqual([shader['stage'] for shader in good], ['vert', 'frag'])

    def test_what_is_no_file(self):
        self.refuse('gone: cannot read: No such file', 'compile', 'gone')
        self.refuse(r'\.: cannot read: Is a directory', 'disasm', '.')
        self.refuse('/dev/zero: .*limit of 128 MiB', 'compile', '/dev/zero')
        self.refuse('empty.spv: ', 'compile', self.write('empty.spv', b''))
        self.refuse('notes.txt: .*SPIR-V', 'compile', self.write('notes.txt', 'Buy milk' * 8))

    def test_damaged_modules_get_one_message_each(self):
        subprocess.run(['glslangValidator', '--quiet', '-V', '-o', 'good', EXAMPLE], check=True)
        spirv = Path('good').read_bytes()
        cut = [self.write(f'cut{size}', spirv[:size]) for size in range(0, len(spirv), 6)]
        generator = random.Random(1)
        flipped = []
        for number in range(600):
            damaged = bytearray(spirv)
            damaged[generator.randrange(len(spirv) // 2) * 2] ^= 1 << generator.randrange(8)
            flipped.append(self.write(f'flip{number}', bytes(damaged)))

        result = tarn('compile', '--json', *cut, *flipped)
        self.assertEqual(result.returncode, 1, result.stderr[-2000:])
        shaders = json.loads(result.stdout)['shaders']
        self.assertEqual([shader['file'] for shader in shaders], cut + flipped)
        failed = [shader['file'] for shader in shaders if 'error' in shader]
        self.assertEqual(failed[:len(cut)], cut)
        self.assertEqual(result.stderr.count(b'\n'), len(failed))

    def test_names_stay_text(self):
        name = self.assemble(os.fsdecode(b'caf\xe9 "\xe2\x82\xac"\n\x1b\xed\xa0\x80.spv'))
        self.assertEqual(self.shaders(name)[0]['file'],
                         'caf\ufffd "€"\n\x1b\ufffd\ufffd\ufffd.spv')
        self.assertIn(rb'"\x0a\x1b', self.succeed('compile', name))
        self.refuse(r'a\\x0ab: ', 'compile', 'a\nb')

    def test_disasm(self):
        code = self.code('--entry', 'vs', self.assemble())
        self.assertIn(b'EOT', self.succeed('disasm', '-', input=code))
        result = self.refuse(f'cut: byte {len(code)}: ', 'disasm',
                             self.write('cut', code + code[:3]))
        self.assertEqual(result.stdout, b'')
        self.refuse('both.spv: it is SPIR-V', 'disasm', 'both.spv')
        self.refuse('empty: it is empty', 'disasm', self.write('empty', b''))


if __name__ == '__main__':
    unittest.main()
