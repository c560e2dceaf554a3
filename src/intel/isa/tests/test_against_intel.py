"""Our encodings and text against those of Intel's iga64 and ocloc."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import calibrate
from iga_compare import normalised
from isa_testing import HERE, assemble, complaint, differences, disassemble, tool


class Cases:
    def source(self):
        return (HERE / 'common.asm').read_text() + (HERE / f'{self.platform}.asm').read_text()

    def assert_agreement(self, code):
        self.assertEqual(complaint(self.platform, 'round-trip', code), '')
        self.assertEqual(differences(self.platform, code, disassemble(self.platform, code))[:5], [])

    def test_assembled_text(self):
        self.assert_agreement(assemble(self.platform, self.source()))

    def test_compacted_text(self):
        code = assemble(self.platform, self.source(), '-Xautocompact')
        self.assertIn('Compacted', disassemble(self.platform, code))
        self.assert_agreement(code)

    def test_iga_assembles_our_text(self):
        code = assemble(self.platform, self.source())
        self.assertEqual(assemble(self.platform, disassemble(self.platform, code)), code)

    def test_random_instructions(self):
        code = tool(self.platform, 'random', '1', '20000').stdout
        self.assertGreater(len(normalised(disassemble(self.platform, code))), 20000)
        self.assert_agreement(code)

    def test_differences_are_reported(self):
        code = assemble(self.platform, self.source())
        text = disassemble(self.platform, code)
        for wrong in (text.replace('-7:d', '7:d'), text + 'nop'):
            self.assertEqual(len(differences(self.platform, code, wrong)), 1)
        self.assertIn('refuses', differences(self.platform, b'\xff' * 16, '')[0])

    def test_ocloc_kernel(self):
        with tempfile.TemporaryDirectory() as folder:
            for command in (
                ['ocloc', 'compile', '-q', '-file', HERE / 'foreign.cl', '-device', self.ocloc,
                 '-options', '-cl-std=CL2.0', '--format', 'zebin', '-output', 'elf',
                 '-output_no_suffix'],
                ['objcopy', '-I', 'elf64-little', '--dump-section', '.text.rare=kernel', 'elf'],
            ):
                subprocess.run(command, cwd=folder, check=True)
            code = Path(folder, 'kernel').read_bytes()
        self.assertEqual(calibrate.faults(self.platform, code), [])


class Skylake(Cases, unittest.TestCase):
    platform, ocloc = 'skl', 'skl'

    def test_hidden_channels_are_in_a_comment(self):
        # add (8) r2.xyzw r3<4>.xyxy r3<4>.zwzw, which iga64 cannot assemble.
        code = bytes.fromhex('40016000e83a4f206400643a6e006e00')
        text = disassemble('skl', code)
        self.assertIn('// Align16 (8) dst.xyzw src0<4>.xyxy src1<4>.zwzw', text)
        self.assertEqual(differences('skl', code, text), [])


class TigerLake(Cases, unittest.TestCase):
    platform, ocloc = 'tgl', 'tgllp'


if __name__ == '__main__':
    unittest.main()
