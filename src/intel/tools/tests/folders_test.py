"""`tarn compile` on folders and on several threads."""

import json
import os
import pty
import re
import unittest
from pathlib import Path

from harness import ToolTest, tarn

SHADER = '#version 450\nvoid main() {}\n'


class Folders(ToolTest):
    def test_shaders_are_found_by_name_or_content_in_a_fixed_order(self):
        spirv = Path(self.assemble()).read_bytes()
        for name in 'z.spv', 'deep/er/blob.bin', 'B.SPV', '.git/a.spv', '._z.spv':
            self.write(f'd/{name}', spirv)
        for name in 'a.frag', 'include.glsl', 'notes.txt':
            self.write(f'd/{name}', SHADER)
        os.symlink('..', 'd/deep/loop')
        os.symlink('z.spv', 'd/link.spv')
        os.mkfifo('d/pipe.spv')
        for folder in 'd', 'd/':
            files = dict.fromkeys(shader['file'] for shader in self.shaders(folder))
            self.assertEqual(list(files), ['d/B.SPV', 'd/a.frag', 'd/deep/er/blob.bin',
                                           'd/link.spv', 'd/z.spv'])

    def test_a_folder_with_nothing_to_compile_is_an_error(self):
        self.write('d/notes.txt', 'Buy milk')
        self.refuse('d: the folder has no shaders', 'compile', 'd', self.assemble())
        os.symlink('gone', 'd/a.spv')
        self.refuse('d/a.spv: cannot read: No such file', 'compile', 'd')

    def test_stage_does_not_make_shaders_of_what_may_be_includes(self):
        self.write('d/water.hlsl', 'float4 main() : SV_Target { return 1; }')
        self.refuse('d: the folder has no shaders; .*NAME.frag.hlsl',
                    'compile', '--stage', 'frag', 'd')
        self.succeed('compile', '--stage', 'frag', 'd/water.hlsl')

    def test_a_folder_can_be_a_pipeline(self):
        self.write('d/a.vert', SHADER)
        self.write('d/a.frag', SHADER)
        self.assertEqual([s['stage'] for s in self.shaders('--link', 'd')], ['frag', 'vert'])
        self.assertEqual(tarn('compile', '-o', 'out', 'd').returncode, 2)

    def many(self):
        spirv = Path(self.assemble()).read_bytes()
        for number in range(40):
            self.write(f'd/{number:02}.spv', spirv[:-4] if number % 7 == 3 else spirv)

    def test_threads_change_no_output(self):
        self.many()
        for options in [], ['-S'], ['--json'], ['--html', '-']:
            one, several = (tarn('compile', '-j', threads, *options, 'd') for threads in '15')
            self.assertEqual((several.returncode, several.stderr), (1, one.stderr))
            self.assertEqual(one.stderr.count(b'\n'), 6)
            self.assertEqual(*(re.sub(rb'"compile_ms".*', b'', r.stdout) for r in (one, several)))

    def test_files_are_translated_at_the_same_time(self):
        self.assemble()
        self.write_script('glslangValidator', 'cd "$(dirname "$0")"; touch started.$$\n'
                          'until [ "$(ls started.* | wc -l)" = 3 ]; do sleep 0.01; done\n'
                          'cat both.spv >&3\n')
        self.succeed('compile', '-j3', *(self.write(f'{n}.frag', SHADER) for n in 'abc'),
                     env={'PATH': f'{os.getcwd()}:{os.environ["PATH"]}'}, timeout=60)

    def on_terminal(self, name):
        reader, terminal = pty.openpty()
        result = tarn('compile', '--json', 'd', stderr=terminal, env={'TERM': name})
        os.write(terminal, b'$')
        shown = b''
        while not shown.endswith(b'$'):
            shown += os.read(reader, 1 << 16)
        os.close(reader)
        os.close(terminal)
        self.assertEqual(len(json.loads(result.stdout)['shaders']), 74)
        return shown[:-1]

    def test_a_terminal_gets_a_count_that_leaves_no_trace(self):
        self.many()
        shown = self.on_terminal('xterm')
        self.assertIn(b'compiled 39 of 40 files', shown)
        self.assertEqual(re.sub(rb'compiled \d+ of 40 files\r\x1b\[K', b'', shown),
                         self.on_terminal('dumb'))


if __name__ == '__main__':
    unittest.main()
