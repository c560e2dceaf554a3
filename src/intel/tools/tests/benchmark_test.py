"""bin/benchmark's commands and arithmetic, on made-up tables."""

import sys
import unittest

from harness import ROOT, ToolTest, run

COLUMNS = 'pipeline stage simd cpu_ms instructions sends loops cycles spills fills'
TARN = f'''{COLUMNS}
a vert 8 1.0 10 1 0 0 0 0
a frag 8 1.0 20 2 0 0 0 0
b comp 16 3.0 30 5 0 0 0 0
c FAILED - - - - - - - -
d comp 8 500.0 900 9 0 0 0 0
'''
FORCED = {
    8: TARN,
    16: f'{COLUMNS}\na vert 8 7.0 10 1 0 0 0 0\na frag 16 7.0 60 2 0 0 3 4\n',
    32: f'{COLUMNS}\na frag 32 7.0 900 9 0 0 9 9\nb FAILED - - - - - - - -\n',
}
ANV = f'''{COLUMNS}
a vert 8 30.0 10 1 0 0 0 0
a frag 8 30.0 15 2 0 0 0 0
a frag 16 30.0 25 2 0 0 0 0
b comp 16 10.0 50 3 0 0 0 0
c vert 8 700.0 900 9 0 0 0 0
d TIMEOUT - - - - - - - -
'''


class Benchmark(ToolTest):
    def setUp(self):
        super().setUp()
        self.write('corpus/pipelines.txt', '')
        self.write('tarn.tsv', TARN.replace(' ', '\t'))
        self.write('anv.tsv', '# driver 1.2\n' + ANV.replace(' ', '\t'))
        for simd, table in FORCED.items():
            self.write(f'tarn{simd}.tsv', table.replace(' ', '\t'))
        self.write_script('tarn', 'echo "$@" >>asked; [ "$4" = --simd ] && simd=$5\n'
                                  'cat "tarn$simd.tsv"\n')
        self.write_script('peer/pipeline-stats', 'echo "$@" >>asked; cat anv.tsv; exit 1\n')

    def benchmark(self, *arguments):
        return run([sys.executable, ROOT / 'bin/benchmark', 'corpus', '--tarn', './tarn',
                    *arguments], text=True)

    def report(self, *arguments):
        result = self.benchmark(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ''))
        return ' '.join(result.stdout.split())

    def asked(self):
        with open('asked') as asked:
            return asked.read()

    def test_totals_cover_what_both_compile(self):
        report = self.report('-p', 'skl', '--worst', '1')
        for expected in [
                'ANV: driver 1.2 2 of 4 pipelines',
                'Left out (1), ANV: TIMEOUT d Left out (1), Tarn: FAILED c',
                'time, ms 4.0 40.0 0.100 worst pipeline, ms 3.000 10.000 0.300 (b)',
                '(4 kernels) instructions 120 100 1.200 sends 10 8 1.250 spills 3 0 - fills 4 0 -',
                '(3 kernels) instructions 60 75 0.800',
                'reaches SIMD16: 1 of 2']:
            self.assertIn(expected, report)
        self.assertTrue(report.endswith('shader +35 60 25 16 a frag'), report)
        self.assertRegex(self.asked(), '^run -p skl -- /.*/peer/pipeline-stats -n 5 /.*/corpus/')
        self.assertRegex(self.asked(), '\nrun -p skl --simd 32 -- /.*/peer/pipeline-stats -n 1 ')
        self.assertRegex(self.asked(), '\n--anv skl -n 5 /.*/corpus/pipelines.txt')

    def test_saved_results_are_declared(self):
        self.assertIn('ANV was not run', self.report('--anv-results', 'anv.tsv'))
        self.assertNotIn('--anv', self.asked())

    def test_failures_are_one_message(self):
        for arguments, cause in [(['--peer', 'gone'], 'name pipeline-stats with --peer'),
                                 (['--anv-results', 'gone'], 'No such file'),
                                 (['--anv-results', 'tarn'], 'no table'),
                                 (['--only', 'c'], 'no pipeline to compare')]:
            result = self.benchmark(*arguments)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f'^benchmark: .*{cause}.*\n$')


if __name__ == '__main__':
    unittest.main()
