"""A file is written whole or not at all, wherever it is, and a failed write is told."""

import os
import resource
import signal
import stat
import unittest
from pathlib import Path

from harness import ToolTest, tarn


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))


class Output(ToolTest):
    def setUp(self):
        super().setUp()
        self.expected = self.code('--entry', 'vs', self.assemble())
        self.command = ['compile', '--entry', 'vs', 'both.spv', '-o']

    def assert_untouched(self):
        self.assertEqual(Path('out').read_text(), 'old')
        self.assertEqual(sorted(os.listdir()), ['both.spv', 'out'])

    def test_a_new_file_follows_the_umask(self):
        self.assertEqual(self.succeed(*self.command, 'out', umask=0o027), b'')
        self.assertEqual(Path('out').read_bytes(), self.expected)
        self.assertEqual(stat.S_IMODE(os.stat('out').st_mode), 0o640)

    def test_a_link_and_its_targets_mode_are_kept(self):
        os.chmod(self.write('out', 'old' * 1000), 0o604)
        os.symlink('out', 'link')
        self.succeed(*self.command, 'link')
        self.assertTrue(os.path.islink('link'))
        self.assertEqual(Path('out').read_bytes(), self.expected)
        self.assertEqual(stat.S_IMODE(os.stat('out').st_mode), 0o604)

    def test_a_failed_compile_leaves_the_old_file(self):
        self.refuse('both.spv: .*--entry', 'compile', 'both.spv', '-o', self.write('out', 'old'))
        self.refuse('-: ', 'compile', '-', '-o', 'out', input=Path('both.spv').read_bytes()[:-4])
        self.assert_untouched()

    def test_a_failed_write_leaves_the_old_file(self):
        self.refuse('out: cannot write: File too large', *self.command, self.write('out', 'old'),
                    preexec_fn=limit_files)
        self.refuse('gone/out: cannot write: No such file', *self.command, 'gone/out')
        self.refuse(r'\.: cannot write: Is a directory', *self.command, '.')
        self.assert_untouched()

    def test_the_input_is_not_overwritten(self):
        before = Path('both.spv').read_bytes()
        self.assertEqual(tarn(*self.command, './both.spv').returncode, 2)
        self.assertEqual(Path('both.spv').read_bytes(), before)

    def test_what_is_no_regular_file_is_written_in_place(self):
        os.mkfifo('pipe')
        with open(os.open('pipe', os.O_RDONLY | os.O_NONBLOCK), 'rb') as pipe:
            self.succeed(*self.command, 'pipe')
            self.assertEqual(pipe.read(), self.expected)
        # Only now is it safe to name a device.
        self.assertEqual(self.succeed(*self.command, '/dev/null'), b'')
        self.assertEqual(self.succeed(*self.command, '/dev/stdout'), self.expected)

    def test_standard_output_that_appends_to_a_file(self):
        with open(self.write('out', 'old'), 'ab') as out:
            self.succeed(*self.command, '/dev/fd/1', stdout=out)
        self.assertEqual(Path('out').read_bytes(), b'old' + self.expected)

    def test_a_full_standard_output_is_a_failure(self):
        with open('/dev/full', 'wb') as full:
            for line in ('compile -S both.spv', 'compile --json both.spv both.spv', '--version',
                         'compile --help', 'run -h'):
                self.refuse('cannot write to standard output: No space', *line.split(), stdout=full)

    def test_a_failed_write_leaves_the_old_page_or_sarif(self):
        for line in 'compile --html out both.spv', 'run --check --sarif out -- true':
            self.write('out', 'old')
            self.refuse('out: cannot write: File too large', *line.split(), preexec_fn=limit_files)
            self.assert_untouched()

    def test_a_command_that_is_run_still_meets_the_limit(self):
        result = tarn('run', '--', 'sh', '-c', 'echo 123456789 >out', preexec_fn=limit_files)
        self.assertEqual(result.returncode, -signal.SIGXFSZ)


if __name__ == '__main__':
    unittest.main()
