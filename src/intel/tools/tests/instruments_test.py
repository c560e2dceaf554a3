"""What bin/benchmark reads: the cycle model, TARN_DEBUG=time and code, and TARN_SIM=count."""

import os
import re
import unittest

from harness import EXAMPLE, PLATFORMS, ToolTest, tarn
from isa_testing import assemble

SAMPLE = {'skl': 'send (8|M0) r10 r2 0x2 0x02420000\n',
          'tgl': 'send.smpl (8|M0) r10 r2 null 0x0 0x02420000 {$1}\n'}

MATRIX_PRODUCT = '''#version 450
layout(binding = 0) uniform Matrices { mat4 a, b, c; };
layout(location = 0) in vec4 position;
invariant gl_Position; // Or the products are regrouped, and none is uniform.
void main() { gl_Position = a * b * c * position; }
'''


def add(dst, src, options=''):
    return f'add (8|M0) r{dst}.0<1>:f r{src}.0<8;8,1>:f 1.0:f {options}\n'


class CycleModel(ToolTest):
    def estimate(self, platform, text):
        """The cycles, and those of them that are stalls."""
        line = self.succeed('disasm', '-p', platform, '--cycles', '-',
                            input=assemble(platform, text))
        return tuple(map(int, re.fullmatch(rb'(\d+) cycles, (\d+) stalled\n', line).groups()))

    def test_gen9_waits_for_registers(self):
        self.assertEqual(self.estimate('skl', add(3, 2) + add(4, 2)), (4, 0))
        self.assertEqual(self.estimate('skl', add(3, 2) + add(4, 3)), (16, 12))
        self.assertEqual(self.estimate('skl', add(3, 2) + add(3, 2)), (16, 12))
        self.assertEqual(self.estimate('skl', add(3, 2) + add(3, 2, '{NoDDChk}')), (4, 0))
        self.assertEqual(self.estimate('skl', SAMPLE['skl'] + add(4, 13)), (304, 300))
        self.assertEqual(self.estimate('skl', SAMPLE['skl'] + add(4, 14)), (4, 0))
        self.assertEqual(self.estimate('skl', SAMPLE['skl'] + add(2, 4)), (20, 16))

    def test_gen12_waits_for_what_is_annotated(self):
        self.assertEqual(self.estimate('tgl', add(3, 2) + add(4, 3)), (4, 0))
        self.assertEqual(self.estimate('tgl', add(3, 2) + add(4, 2, '{@1}')), (16, 12))
        self.assertEqual(self.estimate('tgl', add(3, 2) + add(4, 2) + add(5, 3, '{@2}')), (16, 10))
        self.assertEqual(self.estimate('tgl', SAMPLE['tgl'] + add(2, 4, '{$1.src}')), (20, 16))
        self.assertEqual(self.estimate('tgl', SAMPLE['tgl'] + 'sync.allwr ($1)\n'), (304, 300))

    def test_work_in_a_messages_shadow_is_free(self):
        text = SAMPLE['tgl'] + 10 * add(3, 2) + add(4, 10, '{$1.dst}')
        self.assertEqual(self.estimate('tgl', text), (304, 280))

    def test_a_loop_runs_ten_times(self):
        text = add(3, 2) + 'L1:\n' + add(4, 2) + '(f0.0) while (8|M0) L1\n' + add(5, 2)
        self.assertEqual(self.estimate('tgl', text), (2 + 10 * (2 + 8) + 2, 0))

    def test_our_uniform_arithmetic_overlaps(self):
        source = self.write('a.vert', MATRIX_PRODUCT)
        for platform in PLATFORMS:
            line = self.succeed('disasm', '-p', platform, '--cycles', '-',
                                input=self.code('-p', platform, source))
            cycles, stalled = map(int, re.findall(rb'\d+', line))
            self.assertLess(stalled, cycles / 3)

    def test_what_is_not_code_is_refused(self):
        self.refuse('.*byte 0: ', 'disasm', '--cycles', '-', input=b'\xff' * 16)
        self.refuse('both.spv: it is SPIR-V', 'disasm', '--cycles', self.assemble())


class Flags(ToolTest):
    def printed(self, flag):
        result = tarn('compile', '-o', '-', EXAMPLE, env={'TARN_DEBUG': flag})
        self.assertEqual(result.stdout, self.code(EXAMPLE))
        return result.stderr.decode()

    def test_code_is_the_kernel(self):
        self.assertEqual(self.printed('code'), f'; code frag 16 {self.code(EXAMPLE).hex()}\n')

    def test_time_names_every_phase(self):
        self.assertRegex(self.printed('time'),
                         r'^; nanoseconds translate=\d+( [a-z]+=\d+){8} encode=\d+\n$')

    def count_batches(self, driver, options='count'):
        result = tarn('run', '--driver', driver, '--', os.environ['VULKAN_SCENES'], 'record',
                      'pictures', '2', '1', text=True,
                      env={'TARN_SIM': options, 'MESA_SHADER_CACHE_DISABLE': 'true',
                           'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0'})
        self.assertEqual(result.returncode, 0, result.stderr)
        batches = re.findall(r'batch ran (\d+) threads, (\d+) instructions and (\d+) messages',
                             result.stderr)
        self.assertTrue(batches)
        return [[int(count) for count in batch] for batch in batches]

    def test_both_drivers_report_what_they_execute(self):
        for driver in 'tarn', 'anv':
            for threads, instructions, messages in self.count_batches(driver):
                self.assertTrue(0 < threads <= messages < instructions)

    def test_scattered_quads_take_more_threads_for_the_same_pictures(self):
        threads, pictures = [], []
        for options in 'count', 'count,scatter_quads':
            threads.append(sum(batch[0] for batch in self.count_batches('tarn', options)))
            with open('pictures', 'rb') as file:
                pictures.append(file.read())
        self.assertLess(threads[0], threads[1])
        self.assertEqual(pictures[0], pictures[1])


if __name__ == '__main__':
    unittest.main()
