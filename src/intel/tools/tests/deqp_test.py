"""bin/run-deqp, against a stand-in for deqp-vk whose cases do what their names say."""

import os
import sys
import unittest
from pathlib import Path

from harness import ROOT, ToolTest, run

FAKE = f'''#!{sys.executable}
import os, struct, sys, time, zlib
options = dict(argument.split('=', 1) for argument in sys.argv[1:])
if not os.path.isdir(options['--deqp-archive-dir'] + '/vulkan'):
    sys.exit('FATAL ERROR: no data')
lost = False
for case in reversed(open(options['--deqp-caselist-file']).read().split()):
    kind = case.split('.')[2]
    if kind == 'absent':
        continue
    print(f"\\nTest case '{{case}}'..", flush=True)
    if kind in ('once', 'torn'):
        with open(options['--deqp-shadercache-filename'], 'a+b') as cache:
            record = struct.pack('=II', 8 + len(case), zlib.crc32(case.encode())) + case.encode()
            cache.seek(0)
            if record in cache.read():
                kind = 'skip'
            else:
                cache.write(record if kind == 'once' else record[:-1])
    if kind == 'crash':
        print('about to go', flush=True)
        os.kill(os.getpid(), 9)
    while kind == 'chatter':
        print('still here', flush=True)
        time.sleep(0.05)
    if kind == 'hang':
        time.sleep(600)
    if kind in ('lost', 'unnoticed'):
        lost = True
        print(f'tarn: poison in r{{len(case)}}, at offset 16: {{case}}', file=sys.stderr)
    print('  Pass (fine)' if kind == 'unnoticed' else '  Fail (DEVICE_LOST)' if lost else {{
        'fail': '  Fail (first line\\nsecond line)',
        'skip': '  NotSupported (no such feature)',
        'warn': '  QualityWarning (slow)',
    }}.get(kind, '  Pass (fine)'), flush=True)
print('\\nDONE!\\n\\nTest run totals:')
'''


class RunDeqp(ToolTest):
    def setUp(self):
        super().setUp()
        os.chmod(self.write('the suite/deqp-vk', FAKE), 0o755)
        os.mkdir('the suite/vulkan')

    def deqp(self, cases, *options):
        self.write('list.txt', ''.join(f'dEQP-VK.{case}\n' for case in cases.split()))
        return self.again(*options)

    def again(self, *options):
        return run([sys.executable, ROOT / 'bin/run-deqp', '-o', 'out.tsv', *options,
                    'the suite/deqp-vk', 'list.txt'], text=True)

    def outcomes(self):
        rows = (line.split('\t') for line in Path('out.tsv').read_text().splitlines())
        return {name.removeprefix('dEQP-VK.'): outcome for name, outcome, _ in rows}

    def test_counts_each_group(self):
        result = self.deqp('a.pass a.warn a.skip a.absent b.fail b.pass b.pass c.absent')
        table = [line.split() for line in result.stdout.splitlines()[:5]]
        self.assertEqual(table, [row.split() for row in (
            'group cases pass fail crash timeout unsupported unknown',
            'a 4 2 0 0 0 1 1', 'b 2 1 1 0 0 0 0', 'c 1 0 0 0 0 0 1', 'total 7 3 1 0 0 1 2')])
        self.assertIn('dEQP-VK.b.fail  Fail: first line\n', result.stdout)
        self.assertEqual(result.returncode, 1)

    def test_resumes_after_a_crash_or_a_time_out(self):
        result = self.deqp('a.a a.chatter a.crash a.d a.hang a.z', '-j1', '-t3')
        self.assertEqual(self.outcomes(), {
            'a.a': 'pass', 'a.chatter': 'timeout', 'a.crash': 'crash', 'a.d': 'pass',
            'a.hang': 'timeout', 'a.z': 'pass'})
        self.assertIn('dEQP-VK.a.crash  Killed: about to go\n', result.stdout)

    def test_groups_faults_and_keeps_them_from_later_cases(self):
        result = self.deqp('a.a a.lost.x a.lost.longer a.m a.unnoticed', '-j1')
        self.assertEqual(self.outcomes(), {
            'a.a': 'pass', 'a.lost.x': 'fail', 'a.lost.longer': 'fail', 'a.m': 'pass',
            'a.unnoticed': 'fail'})
        self.assertIn('\n3 fail: poison in rN\n', result.stdout)
        self.assertIn('a.lost.x  poison in r16, at offset 16: dEQP-VK.a.lost.x\n', result.stdout)

    def test_status(self):
        for cases, status in ('a.pass a.skip', 0), ('a.skip', 1), ('a.pass a.absent', 1):
            self.assertEqual(self.deqp(cases).returncode, status, cases)

    def test_reads_a_list_as_editors_save_it(self):
        self.write('list.txt', '\ufeffdEQP-VK.a.one\r\n\r\n# a note\r\n dEQP-VK.a.two ')
        self.assertEqual(self.again().returncode, 0)
        self.assertEqual(self.outcomes(), {'a.one': 'pass', 'a.two': 'pass'})

    def test_keeps_whole_shaders_from_every_process(self):
        self.deqp('a.once.x a.once.y a.torn b.once', '-j4', '--cache', 'kept/shaders')
        self.assertEqual(set(self.outcomes().values()), {'pass'})
        with open('kept/shaders/a.bin', 'ab') as file:
            file.write(b'half a record')
        for news in 'pass', 'unsupported':
            self.deqp('a.once.x a.once.y a.once.z a.torn b.once', '-j5', '--cache', 'kept/shaders')
            self.assertEqual(self.outcomes()['a.once.z'], news)
        self.assertEqual([case for case, outcome in self.outcomes().items() if outcome == 'pass'],
                         ['a.torn'])

    def test_samples_by_seed(self):
        def sample(*options):
            self.deqp(' '.join(f'a.pass.{i}' for i in range(50)), '--sample', *options)
            return list(self.outcomes())

        first = sample('5')
        self.assertEqual(len(first), 5)
        self.assertEqual(sample('5'), first)
        self.assertNotEqual(sample('5', '--seed', '1'), first)
        self.assertEqual(len(sample('99')), 50)

    def test_refusals(self):
        for cases, options, message in (
                ('', [], 'the lists name no case'),
                ('a.*', [], 'is not the full name of a case'),
                ('a.pass', ['--data', '.'], 'ran no case: status 1: FATAL ERROR: no data')):
            result = self.deqp(cases, *options)
            self.assertEqual((result.returncode, result.stdout), (1, ''))
            self.assertRegex(result.stderr, f'^run-deqp: .*{message}\n$')


if __name__ == '__main__':
    unittest.main()
