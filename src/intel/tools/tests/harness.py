"""What the tests of the tools share: running tarn in an empty folder."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
SHARED = ROOT.parent / 'shared'
EXAMPLE = ROOT / 'docs/examples/demote.frag'
TWO_STAGES = HERE / 'two_stages.spvasm'
PLATFORMS = ('skl', 'tgl')
SKIPPED = 77


def run(command, env=None, **options):
    options = {'stdout': subprocess.PIPE, 'stderr': subprocess.PIPE, **options}
    if 'input' not in options:
        options['stdin'] = subprocess.DEVNULL
    return subprocess.run(command, env={**os.environ, 'TARN_DEBUG': '', **(env or {})}, **options)


def tarn(*arguments, **options):
    return run([os.environ['TARN'], *arguments], **options)


def compile_validated(*arguments):
    """The JSON entries of a compile with the validators on. A crash is an entry too."""
    result = tarn('compile', '--json', *arguments, env={'TARN_DEBUG': 'validate'})
    if result.returncode not in (0, 1):
        return [{'file': ' '.join(map(str, arguments)),
                 'error': f'status {result.returncode}: {result.stderr[-2000:]}'}]
    return json.loads(result.stdout)['shaders']


def skip_without(path):
    if not path.exists():
        print(f'there is no {path}')
        sys.exit(SKIPPED)


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def write(self, name, content):
        path = Path(os.fsdecode(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def write_script(self, name, body):
        os.chmod(self.write(name, '#!/bin/sh\n' + body), 0o755)
        return name

    def assemble(self, name='both.spv'):
        subprocess.run(['spirv-as', '--target-env', 'spv1.0', '-o', name, TWO_STAGES], check=True)
        return name

    def succeed(self, *arguments, **options):
        """Returns the standard output of a run that has nothing to complain about."""
        result = tarn(*arguments, **options)
        self.assertEqual((result.returncode, result.stderr), (0, b''))
        return result.stdout

    def shaders(self, *arguments):
        return json.loads(self.succeed('compile', '--json', *arguments))['shaders']

    def code(self, *arguments, **options):
        code = self.succeed('compile', '-o', '-', *arguments, **options)
        self.assertTrue(code)
        return code

    def refuse(self, pattern, *arguments, **options):
        """Expects status 1 and one line on standard error."""
        result = tarn(*arguments, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(result.stderr.count(b'\n'), 1, result.stderr)
        self.assertRegex(result.stderr.decode(errors='replace'), '^tarn: ' + pattern)
        return result
