"""What is made from the table of options agrees with the command, and works in its reader."""

import os
import re
import runpy
import unittest
from pathlib import Path

from harness import HERE, ToolTest, run, tarn

COMMANDS = runpy.run_path(HERE.parent / 'options/options_table.py')['COMMANDS']
PAGES = Path(os.environ['TARN']).resolve().with_name('options')
OPTIONS = [(command, option) for command in COMMANDS for option in command.options]

# `--driver anv` preloads a library, and AddressSanitizer expects to come first.
os.environ['ASAN_OPTIONS'] = 'verify_asan_link_order=0:detect_leaks=0'

# Outside a real completion, compopt refuses to run.
COMPLETE = '''source "$0"; compopt() { echo "<$2>"; }
COMP_WORDS=(tarn "$@") COMP_CWORD=$#; _tarn; printf '%s\\n' "${COMPREPLY[@]}"'''


class Options(ToolTest):
    def complete(self, *words):
        result = run(['bash', '-uc', COMPLETE, PAGES / 'tarn.bash', *words], text=True)
        self.assertEqual(result.stderr, '')
        return result.stdout.split()

    def test_the_command_takes_each_choice(self):
        for command, option in OPTIONS:
            for choice in option.choices:
                operands = ['true'] if command.runs_program else ['missing']
                result = tarn(command.name, option.flag, choice, *operands)
                self.assertIn(result.returncode, (0, 1), result.stderr)

    def test_the_man_page_is_clean_and_has_each_option(self):
        result = run(['groff', '-man', '-ww', '-Tascii', '-P-cbou', PAGES / 'tarn.1'], text=True)
        self.assertEqual(result.stderr, '')
        sections = dict(re.findall(r'^   tarn (\w+)\n(.*?)(?=^ {0,3}\S)', result.stdout,
                                   re.MULTILINE | re.DOTALL))
        for command, option in OPTIONS:
            self.assertIn(f'{option.usage} {option.help}', ' '.join(sections[command.name].split()))

    def test_bash_offers_each_option_and_choice(self):
        for command in COMMANDS:
            self.assertEqual(self.complete(command.name, '-'),
                             [option.flag for option in command.options] + ['--help'])
        for command, option in OPTIONS:
            if option.choices:
                self.assertEqual(self.complete(command.name, option.flag, ''), option.choices)

    def test_bash_knows_where_it_is(self):
        for line, offers in [
                ('di', 'diff disasm'), ('compile --simd = 1', '16'), ('run --simd =', '8 16 32'),
                ('compile a --stat', '--stats'), ('compile a', '<default>'),
                ('compile --entry a', ''),
                ('compile -- -', '<default>'), ('sweep --pictures a', '<dirnames>'),
                ('run -p skl -- compge', 'compgen'), ('run --simd = 8 compge', 'compgen'),
                ('run --suppress a : b : 1 --che', '--check'), ('run ./a', '<default>'),
                ('run -- ls -p s', '<default>'), ('run ls --che', '<default>'), ('frob -', '')]:
            self.assertEqual(self.complete(*line.split()), offers.split(), line)

    def test_zsh_is_told_of_each_option(self):
        script = '''_arguments() { print -l -- "$@" }; words=(tarn $1 -) CURRENT=3; source $0'''
        for command in COMMANDS:
            result = run(['zsh', '-fc', script, PAGES / '_tarn', command.name], text=True)
            self.assertEqual(result.stderr, '')
            self.assertEqual(re.findall(r'^\*?(-[-\w]+)[=+]?\[', result.stdout, re.MULTILINE),
                             [option.flag for option in command.options] + ['--help'])


if __name__ == '__main__':
    unittest.main()
