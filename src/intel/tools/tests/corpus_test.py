"""Other people's shaders compile, pass the validators and disassemble as iga64 has it."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import iga_compare
from harness import PLATFORMS, SHARED, ToolTest, compile_validated, skip_without

CORPUS = SHARED / 'corpus'
MOST_REFUSED = 0.03
KERNELS_PER_BATCH = 100
REFUSAL = re.compile(r'capability ([A-Z]\w+)')


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def is_refused(shader):
    return REFUSAL.search(shader.get('error', ''))


class Corpus(ToolTest):
    def assert_no_faults(self, shaders):
        faults = ['{file}: {error}'.format(**shader)
                  for shader in shaders if 'error' in shader and not is_refused(shader)]
        self.assertFalse(faults, f'{len(faults)} failed:\n' + '\n'.join(faults[:40]))

    def differences(self, platform, kernels):
        """Jumps are relative, so kernels can be laid end to end and disassembled as one."""
        batch = self.write(f'{kernels[0]}.batch', b''.join(map(Path.read_bytes, kernels)))
        text = self.succeed('disasm', '-p', platform, batch).decode()
        found = iga_compare.differences(platform, batch, text)
        if not found or len(kernels) == 1:
            return [f'{kernels[0]}: {message}' for message in found[:5]]
        half = len(kernels) // 2
        return (self.differences(platform, kernels[:half])
                or self.differences(platform, kernels[half:]) or found[:5])

    def check_shaders(self, platform):
        files = sorted(CORPUS.rglob('*.spv'))
        self.assertTrue(files)
        kernels = {file: Path('+'.join(file.relative_to(CORPUS).parts)) for file in files}
        results = in_parallel(
            lambda file: compile_validated('-p', platform, '-o', kernels[file], file), files)
        shaders = [shader for [shader] in results]
        self.assert_no_faults(shaders)

        refused = [shader for shader in shaders if is_refused(shader)]
        print(f'{platform}: {len(refused)} of {len(files)} shaders are refused')
        for shader in refused:
            print(f'  {is_refused(shader)[1]}: {Path(shader["file"]).relative_to(CORPUS)}')
        self.assertLessEqual(len(refused), MOST_REFUSED * len(files))

        written = [kernels[Path(shader['file'])] for shader in shaders if 'error' not in shader]
        batches = [written[start:start + KERNELS_PER_BATCH]
                   for start in range(0, len(written), KERNELS_PER_BATCH)]
        found = sum(in_parallel(lambda batch: self.differences(platform, batch), batches), [])
        self.assertFalse(found, '\n'.join(found))

    def test_shaders_on_skl(self):
        self.check_shaders('skl')

    def test_shaders_on_tgl(self):
        self.check_shaders('tgl')

    def test_linked_pipelines(self):
        lines = (CORPUS / 'pipelines.txt').read_text().splitlines()
        pipelines = [[CORPUS / word for word in line.split()[1:]]
                     for line in lines if len(line.split()) > 2 and not line.startswith('#')]
        self.assertTrue(pipelines)
        for platform in PLATFORMS:
            results = in_parallel(
                lambda files: compile_validated('-p', platform, '--link', *files), pipelines)
            self.assert_no_faults(
                [shader for shaders in results if not any(map(is_refused, shaders))
                 for shader in shaders])


if __name__ == '__main__':
    skip_without(CORPUS)
    unittest.main()
