"""The shaders of the self-checking cases compile at each SIMD width that they can have."""

import array
import math
import unittest
from pathlib import Path

from harness import SHARED, ToolTest, compile_validated, run, skip_without

RUN_CASES = SHARED / 'cases/run-cases'
MAX_WORKGROUP_THREADS = {'skl': 56, 'tgl': 64}

HEADER_WORDS = 5
OP_EXECUTION_MODE, OP_EXECUTION_MODE_ID, OP_CONSTANT, OP_SPEC_CONSTANT = 16, 331, 43, 50
LOCAL_SIZE, LOCAL_SIZE_ID = 17, 38


def instructions(path):
    words = array.array('I', path.read_bytes())
    at = HEADER_WORDS
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        yield opcode, words[at + 1:at + length]
        at += length


def workgroup_size(path):
    module = list(instructions(path))
    constants = {operands[1]: operands[2] for opcode, operands in module
                 if opcode in (OP_CONSTANT, OP_SPEC_CONSTANT)}
    for opcode, operands in module:
        if opcode == OP_EXECUTION_MODE and operands[1] == LOCAL_SIZE:
            return math.prod(operands[2:])
        if opcode == OP_EXECUTION_MODE_ID and operands[1] == LOCAL_SIZE_ID:
            return math.prod(constants[size] for size in operands[2:])
    return 1


def allows(path, platform, simd):
    if path.name.endswith('.vert.spv'):
        return simd == 8
    return workgroup_size(path) <= simd * MAX_WORKGROUP_THREADS[platform]


class Cases(ToolTest):
    def test_each_width(self):
        emitted = run(['bash', RUN_CASES, '--emit', 'emitted'])
        self.assertEqual(emitted.returncode, 0, emitted.stdout + emitted.stderr)
        for platform in MAX_WORKGROUP_THREADS:
            for simd in 8, 16, 32:
                with self.subTest(platform=platform, simd=simd):
                    self.check(platform, simd)

    def check(self, platform, simd):
        files = [path for path in sorted(Path('emitted').glob('*.spv'))
                 if allows(path, platform, simd)]
        self.assertTrue(files)
        shaders = compile_validated('-p', platform, '--simd', str(simd), *files)
        faults = ['{file}: {error}'.format(**shader) for shader in shaders if 'error' in shader]
        self.assertFalse(faults, '\n'.join(faults))
        self.assertEqual({(shader['file'], shader['simd']) for shader in shaders},
                         {(str(path), simd) for path in files})


if __name__ == '__main__':
    skip_without(RUN_CASES)
    unittest.main()
