"""bin/benchmark's commands and arithmetic, on made-up tables."""

import re
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import EXAMPLE, HERE, ROOT, ToolTest, run, tarn

sys.path.insert(0, str(HERE.parent))
from bench.scaling import SHAPES, assemble  # noqa: E402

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

ANV_LISTINGS = 'vs,tcs,tes,gs,fs,cs'

# Each prints the file that its options and variables name.
FAKE_TARN = '''echo "$@" >>asked
case $1$4 in
disasm*) exec "$TARN" "$@" ;;
run--driver) export driver="driver-$5"; shift 6; exec "$@" ;;
run--simd) simd=$5 ;;
esac
cat "tarn$simd$TARN_DEBUG.tsv"
'''
FAKE_PEER = '''echo "$@" >>asked
[ -z "$INTEL_SHADER_BIN_DUMP_PATH" ] || cp dump/* "$INTEL_SHADER_BIN_DUMP_PATH"
cat "anv$INTEL_SIMD_DEBUG$ANV_SUITE$INTEL_DEBUG.tsv"
exit 1
'''


class Benchmarking(ToolTest):
    def setUp(self):
        super().setUp()
        self.write('corpus/pipelines.txt', '')
        self.write_table('tarn.tsv', TARN)
        self.write('anv.tsv', '# driver 1.2\n' + ANV.replace(' ', '\t'))
        for simd, table in FORCED.items():
            self.write_table(f'tarn{simd}.tsv', table)
        self.write_script('tarn', FAKE_TARN)
        self.write_script('peer/pipeline-stats', FAKE_PEER)

    def write_table(self, name, table):
        self.write(name, table.replace(' ', '\t'))

    def benchmark(self, *arguments):
        return run([sys.executable, ROOT / 'bin/benchmark', 'corpus', '--tarn', './tarn',
                    *arguments], text=True)

    def report(self, *arguments):
        """The words of the output, without the tables' rules."""
        result = self.benchmark(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ''))
        return ' '.join(re.sub(r'\||--+:?', '', result.stdout).split())

    def asked(self):
        return Path('asked').read_text()


class Tables(Benchmarking):
    def test_totals_cover_what_both_compile(self):
        report = self.report('-p', 'skl', '--worst', '1')
        for expected in [
                'ANV: driver 1.2 2 of 4 pipelines',
                'Left out, ANV: TIMEOUT: 1 - d Left out, Tarn: FAILED: 1 - c',
                'All 2 pipelines 4.00 40.0 10.0 The worst: b 3.00 10.0 3.3',
                'Instructions 120 100 1.200 Sends 10 8 1.250 Spills 3 0 - Fills 4 0 - 3 kernels',
                'Instructions 60 75 0.800',
                'of the 2 shaders where ANV reaches SIMD16: 1 - a frag',
                'spill where ANV does not: 1 - a frag SIMD16 (forced), 3 spills']:
            self.assertIn(expected, report)
        self.assertTrue(report.endswith('Excess a frag 16 60 25 +35'), report)
        self.assertRegex(self.asked(), '^run -p skl -- /.*/peer/pipeline-stats -n 5 /.*/corpus/')
        self.assertRegex(self.asked(), '\nrun -p skl --simd 32 -- /.*/peer/pipeline-stats -n 1 ')
        self.assertRegex(self.asked(), '\n--anv skl -n 5 /.*/corpus/pipelines.txt')

    def test_saved_results_are_declared(self):
        self.assertIn('ANV was not run', self.report('--anv-results', 'anv.tsv'))
        self.assertNotIn('--anv', self.asked())

    def test_anv_at_one_width(self):
        self.write_table('anvfs16,cs16.tsv', f'{COLUMNS}\nb comp 16 6.0 50 3 0 0 0 0\n')
        self.assertIn('All 1 pipelines 3.00 6.00 2.0', self.report('--one-width'))

    def test_the_better_release_is_the_mark_for_each_total(self):
        self.write_table('anvold.tsv',
                         f'{COLUMNS}\na vert 8 1 5 9 0 0 0 0\nb comp 16 1 45 3 0 0 0 0\n')
        self.assertIn('Instructions 40 60 50 0.800 Sends 6 4 12 1.500',
                      self.report('--second-anv', 'old'))

    def test_the_plot_has_a_point_for_each_pipeline_of_both_corpora(self):
        self.write('large.txt', '')
        self.report('--large', 'large.txt', '--only', 'b', '--plot', 'plot.svg')
        self.assertRegex(self.asked(), '\n--anv tgl -n 5 /.*/large.txt \n')
        dots = [path.get('d') for path in ElementTree.parse('plot.svg').iter()
                if path.get('stroke-linecap')]
        # The axes run from 10 to 100 ms and from 1 to 10 ms, 120 pixels each, from (50, 170).
        self.assertEqual(dots, ['M50 113h0', 'M107 170h0M50 113h0'])

    def test_phases_come_from_each_pipelines_best_timed_run(self):
        runs = ''.join(f'; nanoseconds x={x}00000 y={y}00000\n'
                       for x, y in [(1, 9), (2, 3), (1, 1)])
        self.write('tarntime.tsv', f'{COLUMNS}\n'.replace(' ', '\t') + ''.join(
            f'{runs}{name}\tcomp\t8\t1.0' + '\t0' * 6 + '\n' for name in 'ab'))
        self.assertIn('the driver 1.00 50% x 0.40 20% y 0.60 30%', self.report('--phases', '-n2'))

    def test_frames_add_up_their_batches(self):
        self.write_script('a program', '[ "$TARN_SIM" = count ] && for n in $(cat "$driver"); do\n'
                          'echo "tarn: a batch ran 1 threads, $n instructions and $1 messages"\n'
                          'done >&2')
        self.write('driver-tarn', '10 20')
        self.write('driver-anv', '60')
        self.write('frames', "\ufeff# A comment\r\none './a program' 1\r\n\r\ntwo ./a\\ program 4")
        self.assertIn('one 30 60 0.500 2 1 2.000 two 30 60 0.500 8 4 2.000 '
                      'Geometric mean 0.500 2.000', self.report('--frames', 'frames'))

    def test_failures_are_one_message(self):
        self.write('idle', 'idle true')
        self.write('faulty', 'faulty echo tarn: GPU fault: here')
        self.write('nameless', 'true')
        for arguments, cause in [(['--peer', 'gone'], 'name pipeline-stats with --peer'),
                                 (['--large', 'gone'], 'there is no /.*/gone'),
                                 (['--anv-results', 'gone'], 'No such file'),
                                 (['--anv-results', 'tarn'], 'no table'),
                                 (['--frames', 'idle'], 'nothing ran on the simulator'),
                                 (['--frames', 'faulty'], 'GPU fault: here'),
                                 (['--frames', 'nameless'], 'line 1: expected a new name'),
                                 (['--only', 'c'], 'no pipeline to compare')]:
            result = self.benchmark(*arguments)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f'^benchmark: .*{cause}.*\n$')


class MachineCode(Benchmarking):
    """Both made-up drivers give out real kernels: ANV's is ours, unscheduled."""

    def setUp(self):
        super().setUp()
        self.stats, = self.shaders(EXAMPLE)
        self.stats['cpu_ms'] = 1
        self.print_tarn(self.stats)
        self.write('dump/f00d.bin', self.code(EXAMPLE, env={'TARN_DEBUG': 'noschedule'}))
        self.write('dump/bad.bin', b'A kernel that ANV did not keep')
        self.write(f'anv{ANV_LISTINGS}.tsv', ''.join(
            f'Native code for unnamed fragment shader (null) (src_hash 0x1) (blake3 {digest})\n'
            f'SIMD{self.stats["simd"]} shader: {count} instructions. 0 loops.\n'
            for digest, count in [('f00d', self.stats['instructions']), ('bad', 1)])
            + self.table(self.stats))

    def table(self, stats):
        row = {**stats, 'pipeline': 'a'}
        return '\n'.join('\t'.join(cells) for cells in [
            COLUMNS.split(), [str(row[column]) for column in COLUMNS.split()]])

    def print_tarn(self, stats):
        printed = tarn('compile', EXAMPLE, env={'TARN_DEBUG': 'code'}, text=True).stderr
        for simd in '', 8, 16, 32:
            self.write(f'tarn{simd}code.tsv', printed + self.table(stats))

    def test_the_counts_are_igas(self):
        row = f'1 {self.stats["instructions"]} ' + '{instructions} {sends} {sends}'.format(
            **self.stats)
        self.assertIn(f'Tarn {row} ANV {row}', self.report('--iga'))

    def test_a_wrong_count_fails(self):
        self.print_tarn({**self.stats, 'instructions': self.stats['instructions'] - 1})
        result = self.benchmark('--iga')
        self.assertEqual(result.returncode, 1)
        self.assertIn('- a frag SIMD16: ', result.stdout)

    def test_each_drivers_code_gets_its_own_estimate(self):
        self.write('ours', self.code(EXAMPLE))
        ours, _, _, _, theirs, *_ = self.succeed('disasm', '--cycles', 'ours',
                                                 'dump/f00d.bin').split()
        self.assertNotEqual(ours, theirs)
        self.assertIn(f'a frag SIMD16 {int(ours):,} {int(theirs):,}',
                      self.report('--cycles', '--worst', '1'))


class Shapes(ToolTest):
    def test_they_are_valid_and_stay_as_large_as_asked(self):
        for shape in SHAPES:
            module = assemble(Path(), shape, 1000)
            self.assertEqual(run(['spirv-val', '--target-env', 'vulkan1.0', module]).returncode, 0)
            stats, = self.shaders(module)
            computed = stats['instructions'] - stats['spills'] - stats['fills']
            self.assertTrue(900 <= computed <= 1600, (shape, stats))
            self.assertEqual(stats['spills'] > 0, shape == 'pressure')


if __name__ == '__main__':
    unittest.main()
