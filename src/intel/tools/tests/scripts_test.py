"""The scripts in bin, on a one-file project and with stand-ins for Debian's package tools."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, ToolTest, run

PROGRAM = '''#include <stdio.h>
int main(int argc, char **argv) { printf("%s %%s %%c", argv[1], getchar()); return argc; }
'''
PROJECT = '''project('toy', 'c')
option_is_known = get_option('tests')
subdir('src/intel/tools')
test('passes', find_program('true'))
test('skips', find_program('sh'), args: ['-c', 'exit 77'])
test('fails', find_program('false'))
'''
SOURCE = 'a tree/src/intel/tools/main.c'


class Scripts(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / 'bin', 'a tree/bin')
        self.write('a tree/meson.build', PROJECT)
        self.write('a tree/meson_options.txt', "option('tests', type: 'boolean')\n")
        self.write('a tree/src/intel/tools/meson.build', "executable('tarn', 'main.c')\n")
        self.write(SOURCE, PROGRAM % 'first')

        self.write_script('fake/dpkg-query', 'for name; do [ "$name" = "${MISSING:-}" ] || '
                                             'echo "$name installed"; done\n')
        self.write_script('fake/apt-get', f'echo "$@" >>"{os.getcwd()}/apt.log"; cat\n')
        self.write_script('fake/id', 'echo "${USER_ID:-0}"\n')
        self.write_script('fake/sudo', 'exit 1\n')
        self.path = f'{os.getcwd()}/fake:{os.environ["PATH"]}'

    def script(self, *command, **env):
        return run(command, env={'PATH': self.path, **env}, input='x', text=True)

    def test_it_installs_builds_and_rebuilds(self):
        result = self.script('a tree/bin/tarn', 'a b', MISSING='meson')
        self.assertEqual((result.returncode, result.stdout), (2, 'first a b x'), result.stderr)
        self.assertIn('installing Debian packages: meson\n', result.stderr)
        self.assertRegex(Path('apt.log').read_text(), 'update\ninstall .*recommends meson -')

        os.symlink('a tree/bin/tarn', 'link')
        result = self.script('./link', 'again')
        self.assertEqual((result.stdout, result.stderr), ('first again x', ''))

        self.write(SOURCE, PROGRAM % 'second')
        self.assertEqual(self.script('./link', 'a').stdout, 'second a x')

        os.rename('a tree', 'moved')
        self.write('moved/src/intel/tools/main.c', '#error broken\n')
        result = self.script('moved/bin/tarn', 'a')
        self.assertEqual((result.returncode, result.stdout), (1, ''))
        self.assertIn('#error broken', result.stderr)

    def test_first_runs_at_the_same_time_build_once(self):
        runs = [subprocess.Popen(['a tree/bin/tarn', 'a'], env={**os.environ, 'PATH': self.path},
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                 stderr=subprocess.PIPE, text=True) for _ in range(3)]
        outputs, messages = zip(*(process.communicate('x') for process in runs))
        self.assertEqual(outputs, ('first a x',) * 3)
        self.assertEqual(''.join(messages).count('building'), 1)

    def test_without_the_right_it_prints_the_command(self):
        result = self.script('a tree/bin/tarn', MISSING='spirv-headers', USER_ID='1000')
        self.assertEqual((result.returncode, result.stdout), (1, ''))
        self.assertRegex(result.stderr, 'sudo apt-get install .* spirv-headers\n')
        self.assertFalse(os.path.exists('apt.log'))

    def test_check_counts_linters_and_tests(self):
        self.write('a tree/docs/bad.py', 'import os\n')
        result = self.script('a tree/bin/check', 'shellcheck', 'flake8', 'tests')
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stdout.splitlines()[-3:],
                         ['Tests skipped: 1', 'These steps failed: flake8 tests',
                          '2 passed, 2 failed'])


if __name__ == '__main__':
    unittest.main()
