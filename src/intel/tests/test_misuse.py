"""`tarn run --check` finds what is wrong in each case of misuse/, and nothing in its twin.

A case holds both shaders. A line that ends in the comment `wrong` or `right` is in only that one.
So is one that ends in `finds RULE`, at which the wrong one must be reported, and in which LINE
stands for its number. Some report must have the text of each `# says:` line.

Usage: test_misuse.py TARN RUN-CASE [TEST]...
"""

import json
import os
import re
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from harness import ToolTest

HERE = Path(__file__).resolve().parent
CASES = sorted((HERE / 'misuse').glob('*.case'))
SHARED_CASES = HERE.parents[3] / 'shared/cases/run-cases'
MARK = re.compile(r'(?://|;) (wrong|right|finds (\S+))$')
TARN = RUN_CASE = ''

PRINTS = r'''storage 0 0*2
dispatch 1
expect 0 0 1
vulkan 1.2

--- comp glsl
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Result { uint result[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    result[i] = i;
    if (i == 1u) {
        debugPrintfEXT("%d %03u %x %.1v2f 100%%\n", -int(i), i, i + 254u, vec2(i, 0.5));
        debugPrintfEXT("%lx %g %g %d", uint64_t(i) << 40, double(i) / 4, float16_t(i), int8_t(-i));
        debugPrintfEXT("%s %n %u %u\x1b", i);
        debugPrintfEXT("0x%ul %v2ul %lu", uint64_t(i) << 40, u64vec2(i, 255), uint64_t(i) << 32);
    }
}
'''


def write_twin(case, is_wrong):
    """Returns its path, and the lines and rules at which it must be reported."""
    lines, expected = [], []
    for number, line in enumerate(case.read_text().splitlines(), 1):
        mark = MARK.search(line)
        if mark and (mark[1] == 'right') == is_wrong:
            line = ''
        elif mark and mark[2]:
            line = line.replace('LINE', str(number))
            expected.append((number, mark[2]))
        lines.append(line)
    path = Path('wrong' if is_wrong else 'right', case.name)
    path.parent.mkdir(exist_ok=True)
    path.write_text('\n'.join(lines) + '\n')
    return str(path), expected


def tarn_run(*arguments, **env):
    return subprocess.run([TARN, 'run', *arguments], capture_output=True, text=True,
                          errors='replace', env={**os.environ, **env})


def check(options, paths, **env):
    """Returns the run, and its results in SARIF."""
    run = tarn_run('--check', '--sarif', 'out.sarif', *options, '--', RUN_CASE, '--not-robust',
                   *paths, **env)
    return run, json.loads(Path('out.sarif').read_text())['runs'][0]['results']


def place(result):
    return result['locations'][0]['physicalLocation']['region']['startLine'], result['ruleId']


def wrong(name):
    return write_twin(HERE / 'misuse' / f'{name}.case', True)[0]


class Pairs(ToolTest):
    def find_each(self, cases, *options):
        twins = [write_twin(case, True) for case in cases]
        run, results = check(options, [path for path, _ in twins], TARN_DEBUG='validate')
        self.assertNotIn('glslangValidator failed', run.stdout)
        self.assertEqual(sorted(map(place, results)),
                         sorted(each for _, expected in twins for each in expected), run.stderr)
        self.assertEqual(len(re.findall(r'^\S+:\d+: (error|warning): .* \[\S+\]$', run.stderr,
                                        re.MULTILINE)), len(results))
        self.assertEqual(run.stderr.count('GPU fault'), run.stderr.count('[endless-thread]'))

        for case, (_, expected) in zip(cases, twins):
            said = ''.join(each['message']['text'] for each in results if place(each) in expected)
            for text in re.findall('^# says: (.*)', case.read_text(), re.MULTILINE):
                self.assertTrue(text in said, f"{case.name} lacks {text!r}:\n{said}")
        return {each['ruleId'] for each in results}

    def test_every_rule_is_found(self):
        found = self.find_each(CASES)
        rules = json.loads(Path('out.sarif').read_text())['runs'][0]['tool']['driver']['rules']
        self.assertEqual(found, {rule['id'] for rule in rules})

    def test_on_skylake_at_simd32(self):
        self.find_each([case for case in CASES if 'endless' not in case.stem],
                       '-p', 'skl', '--simd', '32')

    def test_twins_are_silent_and_right(self):
        run, results = check([], [write_twin(case, False)[0] for case in CASES])
        self.assertEqual((run.returncode, run.stderr, results), (0, '', []), run.stdout)

    def test_robust_access_has_no_bounds(self):
        run = tarn_run('--check', '--', RUN_CASE, '--vulkan', wrong('bounds-of-buffers'),
                       wrong('bounds-that-wrap'))
        self.assertEqual(run.stderr, '')

    @unittest.skipUnless(SHARED_CASES.exists(), 'there are no shared cases')
    def test_shared_misuse(self):
        if b'libasan' in Path(TARN).read_bytes():
            self.skipTest("their runner cannot load a driver that is built with ASan")
        run = tarn_run('--check', '--', 'bash', SHARED_CASES, '--no-skip', 'misuse')
        self.assertIn(' passed, 0 failed', run.stdout)
        self.assertEqual(run.returncode, 1)


class Command(ToolTest):
    def swallowed(self, name, *options, times=1):
        """The case runs under a script that hides its output and its status."""
        script = '"$0" --not-robust "$1" >/dev/null 2>&1; ' * times + 'exit 0'
        return tarn_run('--check', *options, '--', 'sh', '-c', script, RUN_CASE, wrong(name))

    def test_counts_add_up_over_processes(self):
        run = self.swallowed('descriptor-past-array', '--sarif', 'out.sarif', times=2)
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stderr, r'^tarn: 1 error and 0 warnings.*\n +4  descriptor-.*:18\n$')
        result, = json.loads(Path('out.sarif').read_text())['runs'][0]['results']
        self.assertEqual((result['level'], result['occurrenceCount']), ('error', 4))

    def test_a_log_that_cannot_be_written_is_a_failure(self):
        script = ('truncate -s 8M "$TARN_CHECK_LOG"; ulimit -f 4096; trap "" XFSZ; '
                  '"$0" --not-robust "$1" >/dev/null 2>&1; exit 0')
        run = tarn_run('--check', '--sarif', 'out.sarif', '--', 'sh', '-c', script, RUN_CASE,
                       wrong('descriptor-past-array'))
        self.assertEqual(run.returncode, 1)
        self.assertIn('some could not be written', run.stderr)
        self.assertFalse(Path('out.sarif').exists())

    def test_a_log_that_is_removed_is_a_failure(self):
        os.mkdir('temporary')
        script = 'rm temporary/*; "$0" --not-robust "$1" >/dev/null 2>&1; exit 0'
        run = tarn_run('--check', '--', 'sh', '-c', script, RUN_CASE,
                       wrong('descriptor-past-array'), TMPDIR=os.path.abspath('temporary'))
        self.assertEqual(run.returncode, 1)
        self.assertIn('it was removed', run.stderr)

    def test_braces_in_sarif_are_no_placeholders(self):
        path = Path(wrong('descriptor-past-array'))
        path.write_text(path.read_text().replace('// finds', '// {0}'))
        _, (result,) = check([], [path])
        self.assertIn('// {{0}}', result['message']['text'])
        region = result['locations'][0]['physicalLocation']['region']
        self.assertIn('// {0}', region['snippet']['text'])

    def test_sarif_says_whether_the_command_succeeded(self):
        for command in ['true'], ['false'], ['gone'], ['sh', '-c', 'kill -KILL $$']:
            tarn_run('--check', '--sarif', 'out.sarif', '--', *command)
            self.assertEqual(json.loads(Path('out.sarif').read_text())['runs'][0]['invocations'],
                             [{'executionSuccessful': command == ['true']}])

    def test_a_place_is_reported_once(self):
        run, results = check([], [wrong('race-without-release')] * 3)
        self.assertEqual(run.stderr.count('[data-race]'), 1)
        self.assertEqual([each['occurrenceCount'] for each in results], [9])

    def test_a_warning_fails_nothing(self):
        run = self.swallowed('nonuniform-on-index')
        self.assertEqual(run.returncode, 0)
        self.assertIn('0 errors and 1 warning', run.stderr)

    def test_an_outer_check_hears_of_an_inner(self):
        script = '"$0" run --check -- "$1" --not-robust "$2"; exit 0'
        run = tarn_run('--check', '--', 'sh', '-c', script, TARN, RUN_CASE, wrong('race-in-loop'))
        self.assertEqual(run.returncode, 1)

    def test_without_findings_the_status_is_the_command_s(self):
        for script, status in ('exit 7', 7), ('kill -KILL $$', 128 + signal.SIGKILL):
            run = tarn_run('--check', '--', 'sh', '-c', script, TMPDIR=os.getcwd())
            self.assertEqual((run.returncode, run.stderr, os.listdir()), (status, '', []))

    def test_a_signal_reaches_the_command(self):
        script = 'trap "exit 9" TERM; kill -TERM $PPID; while :; do sleep 0.05; done'
        self.assertEqual(tarn_run('--check', '--', 'sh', '-c', script).returncode, 9)

    def test_suppressions(self):
        Path('known').write_bytes(b'\xef\xbb\xbf# Known.\r\n\r\n'
                                  b'unrelated-* : pointers-in-*.case : 55 \r\n')
        for options, lines in (
            (['--suppress', 'unrelated-pointers'], []),
            (['--suppress', '*:pointers-in-two-arrays.case'], []),
            (['--suppress', 'data-race', '--suppress', '*:two-arrays.case'], [55, 57]),
            (['--suppressions', 'known'], [57]),
        ):
            run, results = check(options, [wrong('pointers-in-two-arrays')])
            self.assertEqual([place(each)[0] for each in results], lines, options)
            self.assertEqual(run.stderr.count('error:'), len(lines))

    def test_shared_memory_is_followed_without_races(self):
        _, results = check(['--suppress', 'data-race'],
                           [wrong('race-in-loop'), wrong('uninitialised-shared')])
        self.assertEqual([each['ruleId'] for each in results], ['uninitialised-read'])

    def test_refusals(self):
        Path('known').write_text('data-race\ndata-rac:a.comp\n')
        Path('wide').write_text('data-race\n', encoding='utf-16')
        for options, status, message in (
            (['--check', '--suppress', 'races'], 2, "there is no rule 'races'"),
            (['--check', '--suppress', 'data-race:'], 2, 'the file is missing'),
            (['--check', '--suppressions', 'known'], 1, 'known: line 2: there is no rule'),
            (['--check', '--suppressions', 'wide'], 1, 'save it as UTF-8'),
            (['--check', '--sarif', 'no/such/folder'], 1, 'no/such/folder: '),
            (['--check', '--driver', 'anv'], 2, "for Tarn's driver"),
            (['--sarif', 'out.sarif'], 2, 'need --check'),
        ):
            run = tarn_run(*options, '--', 'true')
            self.assertEqual(run.returncode, status, options)
            self.assertIn(message, run.stderr)

    def test_printf(self):
        Path('prints.case').write_text(PRINTS)
        run, _ = check([], ['prints.case'])
        self.assertEqual(run.returncode, 0, run.stdout)
        self.assertEqual([line.split(':', 1)[1] for line in run.stderr.splitlines()], [
            '16: printf: -1 001 ff 1.0, 0.5 100%',
            '17: printf: 10000000000 0.25 1 -1',
            r'18: printf: %s %n 1 %u\x1b',
            '19: printf: 0x10000000000 1, ff 4294967296',
        ])
        self.assertEqual(tarn_run('--', RUN_CASE, '--vulkan', 'prints.case').stderr, '')


if __name__ == '__main__':
    TARN, RUN_CASE = (os.path.abspath(path) for path in sys.argv[1:3])
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
