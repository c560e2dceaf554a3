"""Each stated limit takes a shader just under it, and refuses by name one just or far past it.

A refusal must stay within 256 MB. Its CPU time is printed, and not judged.
"""

import os
import struct
import subprocess
import unittest
from pathlib import Path

from harness import ToolTest

MAX_KIB = 256_000_000 // 1024
IS_SANITIZED = os.environ.get('SANITIZERS', 'none') != 'none'

HEAD = '''#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
layout(binding = 0) buffer Data { uint n, here[60000], there[60000]; };
'''

ASSEMBLY = '''OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%either = OpSpecConstantTrue %bool
%t0 = OpTypeInt 32 0
{types}
%main = OpFunction %void None %function
%b0 = OpLabel
{code}
OpReturn
OpFunctionEnd
'''
OP_DECORATE, RESTRICT = 71, 19
OP_TYPE_VOID = struct.pack('<HH', 19, 2)
OP_RETURN = struct.pack('<HH', 253, 1)
OP_NO_LINE = struct.pack('<HH', 317, 1)


def calls(depth, body, each=2, declarations='', first='', last=''):
    """Inlining makes each ** depth copies of the body."""
    chain = ''.join(f'void f{i + 1}() {{ {f"f{i}();" * each} }}' for i in range(depth))
    return (f'{declarations} void f0() {{ {body} }} {chain}'
            f'void main() {{ {first} f{depth}(); {last} }}')


def nested_types(depth):
    return ''.join(f'%t{i + 1} = OpTypeStruct %t{i}\n' for i in range(depth))


def nested_ifs(depth):
    opening = ''.join(f'OpSelectionMerge %m{i} None\nOpBranchConditional %either %b{i + 1} %m{i}\n'
                      f'%b{i + 1} = OpLabel\n' for i in range(depth))
    return opening + ''.join(f'OpBranch %m{i}\n%m{i} = OpLabel\n' for i in reversed(range(depth)))


class Limits(ToolTest):
    def glsl(self, source):
        subprocess.run(['glslangValidator', '--quiet', '--target-env', 'vulkan1.2', '-o', 'a.spv',
                        self.write('a.comp', HEAD + source)], check=True)
        return 'a.spv'

    def assembly(self, types='', code=''):
        subprocess.run(['spirv-as', '--target-env', 'spv1.0', '-o', 'a.spv',
                        self.write('a.spvasm', ASSEMBLY.format(types=types, code=code))],
                       check=True)
        return 'a.spv'

    def padded(self, instruction, count):
        """Written in pieces, as a child's peak memory starts at that of this process."""
        head, mark, tail = Path(self.assembly()).read_bytes().partition(OP_TYPE_VOID)
        with open('a.spv', 'wb') as file:
            file.write(head)
            for done in range(0, count, 65536):
                file.write(instruction * min(65536, count - done))
            file.write(mark + tail)
        return 'a.spv'

    def accepts(self, module):
        self.assertEqual(len(self.shaders(module)), 1)

    def refuses(self, module, message):
        # Meson sets the second, which makes malloc() touch all that it reserves.
        env = {**os.environ, 'TARN_DEBUG': '', 'MALLOC_PERTURB_': '0'}
        with subprocess.Popen([os.environ['TARN'], 'compile', module], stderr=subprocess.PIPE,
                              env=env, text=True) as child:
            said = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        print(f'{usage.ru_utime + usage.ru_stime:.2f} s {usage.ru_maxrss * 1.024e-3:4.0f} MB',
              said.strip())
        self.assertEqual(os.waitstatus_to_exitcode(status), 1)
        self.assertIn(message, said)
        if not IS_SANITIZED:
            self.assertLess(usage.ru_maxrss, MAX_KIB)

    def test_module_size(self):
        room = 2**24 - Path(self.assembly()).stat().st_size // 4
        self.accepts(self.padded(OP_NO_LINE, room))
        self.refuses(self.padded(OP_NO_LINE, room + 1), 'over 16777216 words')
        os.truncate('a.spv', 128 << 20)
        self.refuses('a.spv', 'over 16777216 words')
        os.truncate('a.spv', 1 << 32)
        self.refuses('a.spv', 'limit of 128 MiB')

    def test_id_bound(self):
        data = Path(self.assembly()).read_bytes()

        def with_bound(bound):
            return self.write('a.spv', data[:12] + struct.pack('<I', bound) + data[16:])

        self.accepts(with_bound(2**22))
        for bound in 2**22 + 1, 2**32 - 1:
            self.refuses(with_bound(bound), 'limit of 4194304')

    def test_decorations(self):
        decoration = struct.pack('<HHII', OP_DECORATE, 3, 1, RESTRICT)
        self.accepts(self.padded(decoration, 2**22 - 1))
        self.refuses(self.padded(decoration, 5_500_000), 'over 4194304 decorations')

    def test_nested_types(self):
        self.accepts(self.assembly(types=nested_types(64)))
        for depth in 65, 20_000:
            self.refuses(self.assembly(types=nested_types(depth)), 'types nest over 64 deep')

    def test_nested_constructs(self):
        self.accepts(self.glsl('void main() {' + 'for (uint i = 0; i < n; i++)' * 235 + 'n++; }'))
        self.accepts(self.assembly(code=nested_ifs(235)))
        for depth in 245, 20_000:
            self.refuses(self.assembly(code=nested_ifs(depth)), 'over 240 deep')

    def test_call_depth(self):
        self.accepts(self.glsl(calls(235, 'n++;', each=1)))
        for depth in 245, 1000:
            self.refuses(self.glsl(calls(depth, 'n++;', each=1)), 'over 240 deep')

    def test_array_size(self):
        local = 'void main() {{ uint a{} = {{}}; a{} = 1; n = a{}; }}'
        self.accepts(self.glsl(local.format('[65536]', '[n]', '[n + 1]')))
        self.refuses(self.glsl(local.format('[65537]', '[n]', '[0]')), 'over 65536 words')
        self.refuses(self.glsl(local.format('[65536]' * 4, '[n]' * 4, '[0]' * 4)),
                     'over 65536 words')
        self.refuses(self.glsl('shared uint a[65536][65536][16] = {};'
                               'void main() { n = a[n][n][n]; }'), 'over 1048576 bytes')

    def test_arrays_together(self):
        for start in '', '= {}':
            self.refuses(self.glsl(calls(2, f'uint a[60000] {start}; a[n] = 1; n = a[n + 1];')),
                         'limit of 2097152 bytes')

    @unittest.skipIf(IS_SANITIZED, 'millions of allocations are slow under a sanitizer')
    def test_arrays_of_a_long_shader(self):
        for depth in 4, 5:
            self.refuses(self.glsl(calls(depth, 'uint a[60000] = {}; a[n] = 1; n = a[n + 1];')),
                         'limit of 2097152 bytes')
        self.accepts(self.glsl(calls(4, 'uint table[60000] = {}; n = table[n];')))

    @unittest.skipIf(IS_SANITIZED, 'millions of allocations are slow under a sanitizer')
    def test_workgroup_of_a_long_shader(self):
        for declaration, message in [('layout(local_size_x = 64, local_size_y = 32) in;'
                                      'shared uint s[1];', '1 to 1024 invocations'),
                                     ('shared uint s[20000];', 'past the limit of 65536')]:
            self.refuses(self.glsl(calls(4, 'here = there;', declarations=declaration,
                                         last='s[n] = 1; n = s[0];')), message)

    def test_unrolling_stops_short_of_any_limit(self):
        loops = ''.join(f'[[unroll]] for (int i{i} = 0; i{i} < 30; i{i}++)' for i in range(12))
        self.accepts(self.glsl(f'void main() {{ {loops} n = n * n + 1; }}'))

    @unittest.skipIf(IS_SANITIZED, 'millions of allocations are slow under a sanitizer')
    def test_growth_by_inlining(self):
        self.accepts(self.glsl(calls(16, 'v = v * v + n; n = v >> 3;', declarations='uint v;')))
        for body in ['if (n > 3) n *= n; else n += 7;', 'for (uint i = 0; i < n; i++) n ^= i;',
                     'a[1] = b[2]; a[3] = b[4];', 'here = there;',
                     'if (n > 3) a = b; b[3] = n++;',
                     'uint c[60000] = {}; c[n] = 1; n = c[n + 1];']:
            self.refuses(self.glsl(calls(40, body, declarations='uint a[60000], b[60000];')),
                         'the inlined shader')

    def test_a_long_module_is_no_growth(self):
        head, mark, tail = Path(self.assembly()).read_bytes().partition(OP_RETURN)
        with open('a.spv', 'wb') as file:
            file.writelines([head, *[OP_NO_LINE * 1000] * 5000, mark, tail])
        self.accepts('a.spv')

    @unittest.skipIf(IS_SANITIZED, 'millions of allocations are slow under a sanitizer')
    def test_growth_by_wide_arithmetic(self):
        def wide(kind, depth):
            return self.glsl(calls(depth, 'v = w / v + w;', declarations=f'{kind} v, w;',
                                   first='v = n; w = here[0];', last='n = uint(v);'))

        self.accepts(wide('double', 8))
        for kind in 'double', 'uint64_t':
            self.refuses(wide(kind, 16), 'limit of 2097152 instructions')


if __name__ == '__main__':
    unittest.main()
