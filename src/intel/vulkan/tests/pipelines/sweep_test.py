"""`tarn sweep` finds each kind of dependence on the GPU, and nothing else."""

import os
import re
import signal
import struct
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from harness import ROOT, SHARED, ToolTest, tarn

RUN_CASE = os.environ['RUN_CASE']
CASES = ROOT / 'src/intel/tests/cases'
BEHAVIOURS = ['simd16', 'simd8', 'narrow16', 'narrow8', 'terminate', 'skl', 'backwards']
SUBGROUPS = '#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n'

# Many of these are wrong on purpose, so run-case's own verdict is of no interest.
CAREFREE = ['sh', '-c', '"$0" --vulkan "$@"; true', RUN_CASE]


def compute(body, members='uint v[];', words='0*64', groups=1, more='', header=''):
    return (f'storage 0 {words}\n{header}\ndispatch {groups}\nexpect 0 {words}\n--- comp glsl\n'
            f'{SUBGROUPS}{more}\nlayout(local_size_x = 64) in;\n'
            f'layout(binding = 0) buffer Data {{ {members} }};\n'
            f'void main() {{ uint i = gl_LocalInvocationIndex; {body} }}\n')


def draw(body):
    return ('draw 8 8\ntarget 1 rgba32f\nexpect colour1 0*256\n--- frag glsl\n'
            f'{SUBGROUPS}layout(location = 1) out vec4 colour;\nvoid main() {{ {body} }}\n')


def red_pixels(path):
    """The width, the height and the count of pure red pixels of an RGB file."""
    data = Path(path).read_bytes()
    width, height = struct.unpack('>II', data[16:24])
    packed, at = b'', 8
    while at < len(data):
        size, kind = struct.unpack('>I4s', data[at:at + 8])
        packed += data[at + 8:at + 8 + size] if kind == b'IDAT' else b''
        at += size + 12
    raw, pitch, count = zlib.decompress(packed), 3 * width + 1, 0
    above = [0] * (pitch + 2)
    for y in range(height):
        row = [0, 0, 0]
        for x, byte in enumerate(raw[y * pitch + 1:(y + 1) * pitch]):
            a, b, c = row[x], above[x + 3], above[x]
            paeth = min(a, b, c, key=lambda near: abs(a + b - c - near))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[raw[y * pitch]]) % 256)
        count += sum(row[x:x + 3] == [255, 0, 0] for x in range(3, pitch, 3))
        above = row
    return width, height, count


class SweepTest(ToolTest):
    def sweep(self, command, only=BEHAVIOURS, options=(), **more):
        skipped = [f'--skip={name}' for name in BEHAVIOURS if name not in only]
        os.makedirs('temporary', exist_ok=True)
        result = tarn('sweep', *skipped, *options, '--', *command, env={'TMPDIR': 'temporary'},
                      **more)
        self.assertEqual(os.listdir('temporary'), [])
        return result.returncode, (result.stdout + result.stderr).decode()

    def expect(self, differing, *cases, only=BEHAVIOURS, options=()):
        files = [self.write(f'{n}.case', case) for n, case in enumerate(cases)]
        status, text = self.sweep([*CAREFREE, *files], only, options)
        self.assertEqual(re.findall(r'^(\w+) .* (DIFFERS|same)(?:,.*)?$', text, re.MULTILINE),
                         [(name, 'DIFFERS' if name in differing else 'same') for name in only],
                         text)
        self.assertEqual(status, bool(differing), text)
        return text


class Behaviours(SweepTest):
    def test_assuming_32_lanes(self):
        wrong = compute('v[1].sum.y = subgroupAdd(1);', 'uint n; Item v[];',
                        more='struct Item { float weight; ivec2 sum; };')
        text = self.expect(BEHAVIOURS[:4], compute('v[i] = i;'), wrong)
        self.assertRegex(text, r'first difference: dispatch \d+ of run-case\n'
                               r'    compute shader.*: SIMD8, subgroup size 32\n'
                               r'    the buffer at set 0, binding 0: 1 value differs\n'
                               r'      offset 36, v\[1\].sum.y: 8 instead of 32\n')

    def test_trusting_the_reported_size(self):
        self.expect(['narrow16', 'narrow8'], compute('v[i] = subgroupAdd(64 / gl_SubgroupSize);'),
                    only=BEHAVIOURS[:4])

    def test_a_workgroup_too_large_for_the_reported_size_is_not_blamed(self):
        def case(header=''):
            return (compute('v[0] = gl_SubgroupSize;', words='0', header=header)
                    .replace('_x = 64', '_x = 1024').replace('expect 0 0', 'expect 0 32'))

        self.expect(['simd16'], case(), only=['simd16', 'simd8'])
        self.expect(['simd8'], case('vulkan 1.3'), only=['simd8'])
        status, text = self.sweep([RUN_CASE, '--vulkan', self.write('a.case', case())], ['simd8'])
        self.assertEqual(status, 0, text)
        self.assertIn('same, 1 too large to compare', text)

    def test_a_derivative_after_discard(self):
        os.mkdir('out')
        case = draw('if (gl_FragCoord.xy == vec2(1.5, 0.5)) discard;'
                    'colour = vec4(0, dFdx(sqrt(gl_FragCoord.x)), 0, 1);')
        text = self.expect(['terminate'], case, only=['simd8', 'terminate'],
                           options=['--pictures', 'out'])
        self.assertRegex(text, r'draw 1 of .*\n.*\n.*\n    colour attachment 1: 3 texels differ\n'
                               r'      pixel \(0, 0\): \(.*\) instead of \(0, 0.5176\d*, 0, 1\)\n')
        self.assertIn('picture: out/tarn-sweep-terminate.png', text)
        self.assertEqual(red_pixels('out/tarn-sweep-terminate.png'), (776, 256, 3 * 32 * 32))

    def test_the_order_of_threads_and_of_workgroups(self):
        for case in (compute('v[i + 1] = atomicAdd(v[0], 1);', words='0*65'),
                     compute('v[0] = gl_WorkGroupID.x;', groups=50)):
            self.expect(['backwards'], case, only=['skl', 'backwards'])

    def test_the_order_of_a_primitives_fragments(self):
        def case(body):
            return 'storage 0 0*65\n' + draw(
                f'uint i = uint(gl_FragCoord.x) + 8 * uint(gl_FragCoord.y); {body}').replace(
                    'void main', 'layout(binding = 0) buffer B { uint n, v[]; };\nvoid main')

        for body in 'colour = vec4(atomicAdd(n, 1));', 'colour = vec4(1); n = i;':
            self.expect(['backwards'], case(body), only=['backwards'])
        fair = case('colour = vec4(dFdx(i * i)); v[i] += i; atomicAdd(n, 1);')
        overlapping = case('colour = vec4(id); atomicAdd(v[i], id);').replace(
            'void main', 'layout(location = 0) flat in uint id;\nvoid main').replace(
            '--- frag', """triangles 5
--- vert glsl
#version 450
layout(location = 0) flat out uint id;
void main() { id = gl_VertexIndex; gl_Position = vec4(sin(2.3 * id), cos(2.3 * id), 0, 1); }
--- frag""")
        self.expect([], fair, overlapping, only=['backwards'])

    def test_a_command_that_needs_one_generation(self):
        status, text = self.sweep(['sh', '-c', '"$0" --vulkan "$1"; echo no luck; '
                                   '[ "$TARN_PLATFORM" = tgl ]', RUN_CASE,
                                   self.write('a.case', compute(''))], ['skl'])
        self.assertEqual(status, 1)
        self.assertRegex(text, r'(?s)DIFFERS\n  the command ends with status 1\n.*\| no luck')

    def test_a_finding_has_the_programs_names(self):
        for arguments in [], ['secondary']:
            status, text = self.sweep([os.environ['SWEPT'], *arguments], ['skl'])
            self.assertEqual(status, 1)
            self.assertIn('dispatch 2 of swept, in "lighting", with the pipeline '
                          '"two\\x0alines"\n', text)
            self.assertRegex(text, r'"stamps": .*\n +offset 128, .*: 3 instead of 2\n')

    def test_a_fault(self):
        text = self.expect(['narrow8'], compute('if (i % 32 < 8) barrier();'), only=['narrow8'])
        self.assertIn('deadlock', text)


class Outputs(SweepTest):
    def differs(self, pattern, case):
        self.assertRegex(self.expect(['simd8'], case, only=['simd8']), pattern)

    def test_a_storage_image(self):
        self.differs(r'image at .*binding 1: 1 texel differs\n +pixel \(2, 1\), layer 1: \(8\)',
                     compute('imageStore(t, ivec3(2, 1, 1), uvec4(gl_SubgroupSize));',
                             more='layout(binding = 1, r32ui) uniform uimage2DArray t;',
                             header='image 1 4 2 0*16\nshape 2d-array 2'))

    def test_an_element_of_a_matrix(self):
        for order, offset in ('row_major', 72), ('column_major', 84):
            self.differs(rf'offset {offset}, m\[1\]\[2\]\[1\]: 8 instead',
                         compute('m[1][2][1] = gl_SubgroupSize;', f'layout({order}) mat3 m[];'))

    def test_a_texel_buffer(self):
        self.differs(r'binding 1: 1 texel differs\n +offset 12: \(8\) instead of \(32\)',
                     compute('imageStore(t, 3, uvec4(gl_SubgroupSize));',
                             more='layout(binding = 1, r32ui) uniform uimageBuffer t;',
                             header='storage-texels 1 0*4'))

    def test_a_device_address(self):
        self.differs(r'buffer at address 0x\w+: 1 value differs\n +offset 8: 0x00000008 instead',
                     compute('p.at[2] = gl_SubgroupSize;',
                             more='#extension GL_EXT_buffer_reference : require\n'
                                  'layout(buffer_reference) buffer P { uint at[]; };\n'
                                  'layout(push_constant) uniform C { P p; };',
                             header='vulkan 1.2\nstorage 1 0*4\npush @1'))

    def test_transform_feedback(self):
        case = (CASES / 'stages/feedback-layout.case').read_text()
        self.differs(r'feedback buffer 1: 3 values differ\n +offset 4: 0x00000008 instead',
                     case.replace('#version 450\n', SUBGROUPS).replace('40 + v', 'gl_SubgroupSize'))

    def test_one_sample(self):
        self.differs(r'1 texel differs\n +pixel \(5, 3\), sample 2: \(8, ',
                     draw('bool here = ivec3(gl_FragCoord.xy, gl_SampleID) == ivec3(5, 3, 2);'
                          'colour = vec4(here ? gl_SubgroupSize : 0);')
                     .replace('draw 8 8', 'draw 8 8 4').replace('0*256', '0*1024'))

    def test_depth(self):
        self.differs(r'depth attachment: 64 texels differ\n +pixel \(0, 0\): \(0.125\) instead',
                     draw('gl_FragDepth = gl_SubgroupSize / 64.0; colour = vec4(0);')
                     .replace('--- frag', 'expect depth 0*64\n--- frag'))


class Precision(SweepTest):
    def floats(self, value, kind='float'):
        return compute(f'v[i] = {value};', f'{kind} v[];')

    def normalised(self, other):
        return compute(f'imageStore(t, ivec2(0), vec4(gl_SubgroupSize == 8 ? 0.4 : {other}));',
                       more='layout(binding = 1, rgba8) uniform image2D t;',
                       header='image 1 1 1 0\nformat rgba8')

    def test_floats_within_the_bound_and_past_it(self):
        text = self.expect([], self.floats('1 + gl_SubgroupSize * 1e-5'),
                           self.floats('i == 9 ? gl_SubgroupSize * 1e-8 : 1'),
                           self.floats('floatBitsToUint(1 + gl_SubgroupSize * 1e-5)', 'uint'),
                           self.normalised(0.404),
                           draw('colour = vec4(9 + gl_SubgroupSize * 1e-5);'),
                           only=['simd8'])
        self.assertIn('same, 5 within precision', text)
        for case in (self.floats('1 + gl_SubgroupSize * 3e-5'),
                     self.floats('gl_SubgroupSize * 1e-8'),
                     self.floats('0x3f800000 + gl_SubgroupSize', 'uint'),
                     self.normalised(0.408)):
            self.expect(['simd8'], case, only=['simd8'])

    def test_halves_and_doubles(self):
        def case(kind, step):
            return compute(f'v[i % 32] = {kind}(1 + gl_SubgroupSize * {step});', f'{kind} v[];',
                           more='#extension GL_EXT_shader_explicit_arithmetic_types : require')

        for kind, close, far in ('float16_t', 1e-4, 3e-4), ('double', 1e-5, 3e-5):
            self.assertIn('1 within', self.expect([], case(kind, close), only=['simd8']))
            self.expect(['simd8'], case(kind, far), only=['simd8'])

    def test_tiny_doubles(self):
        close = self.floats('(1.0lf + gl_SubgroupSize * 1e-12lf) * 1e-50lf', 'double')
        self.assertIn('1 within', self.expect([], close.replace('*64', '*128'), only=['simd8']))
        far = self.floats('1.0lf / (gl_SubgroupSize == 8 ? 3 : 4)', 'double')
        self.assertIn(' 0.33333333333333331 instead of 0.25', self.expect(
            ['simd8'], far.replace('*64', '*128'), only=['simd8']))

    def test_a_denormal_may_be_flushed_but_an_integer_may_not(self):
        bits = 'gl_SubgroupSize == 8 ? 0 : 5 + i'
        text = self.expect([], self.floats(f'uintBitsToFloat({bits})'), only=['simd8'])
        self.assertIn('1 within', text)
        for case in (self.floats('uintBitsToFloat(100000 + gl_SubgroupSize)'),
                     self.floats(f'floatBitsToUint(float(i)) + ({bits})', 'uint')):
            self.expect(['simd8'], case, only=['simd8'])

    def casting(self, body, members='uint v[];', more=''):
        return compute('uint bits = floatBitsToUint(1 + gl_SubgroupSize * 1e-6);'
                       f'uint count = 0x40000000 + gl_SubgroupSize; {body}', members, '0*256',
                       more=more)

    def test_a_cast_covers_each_store_that_it_can_reach(self):
        cases = [
            self.casting('v[i] = bits ^ 0x80000000;'),
            self.casting('atomicMax(v[3], bits);'),
            self.casting('atomicCompSwap(v[i], 0, bits);'),
            self.casting('s[i] = bits; barrier(); v[i] = s[63 - i];', more='shared uint s[64];'),
            self.casting('v[i] = bits; v[i + 64] = v[i];'),
            self.casting('uint a = 0, b = 0; for (uint n = 0; n < 3; n++) '
                         '{ v[i] = b; b = a; a = bits; }'),
            self.casting('uint a; copy(same(bits), a); v[i] = a;',
                         more='uint same(uint x) { return x; }'
                              'void copy(uint x, out uint y) { y = x; }'),
            self.casting('v[i] = Item(1, uvec2(2, bits));', 'Item v[];',
                         'struct Item { uint a; uvec2 b; };'),
            self.casting('v[i].y = bits;', 'uvec2 v[];').replace('Data { uvec2 v[]; }', (
                'Data { uvec2 v[]; } all[1]')).replace('v[i].y', 'all[0].v[i].y'),
            self.addressed('uint u[];', 'p.u[i] = floatBitsToUint(close);')]
        self.assertIn(f'same, {len(cases)} within', self.expect([], *cases, only=['simd8']))

    def test_a_cast_is_followed_through_optimised_code(self):
        head, source = self.casting('uint a = 0; for (uint n = 0; n <= i; n++) '
                                    '{ v[i] = a; a = bits; }').split('--- comp glsl\n')
        self.write('a.comp', source)
        text = subprocess.check_output(
            'glslangValidator --quiet --target-env vulkan1.1 -o a.spv a.comp && '
            'spirv-opt --ssa-rewrite a.spv -o - | spirv-dis', shell=True, text=True)
        self.assertIn('OpPhi', text)
        self.assertIn('1 within', self.expect([], f'{head}--- comp spirv\n{text}', only=['simd8']))

    def test_a_cast_covers_no_other_store(self):
        for body, members in [('v[i] = count; v[64] = bits;', 'uint v[];'),
                              ('a[i] = bits; b[i] = count;', 'uint a[64], b[];'),
                              ('v[i].x = bits; v[i].y = count;', 'uvec2 v[];'),
                              ('v[i + (bits >> 31)] = count;', 'uint v[];'),
                              ('v[i] = bits > 0 ? count : 0;', 'uint v[];'),
                              ('v[i] = count + uint(uintBitsToFloat(bits));', 'uint v[];')]:
            with self.subTest(body):
                self.expect(['simd8'], self.casting(body, members), only=['simd8'])

    def test_packed_floats_have_the_bounds_of_their_channels(self):
        def case(packing, narrow, wide):
            size = packing[-4] if packing.endswith('16') else 4
            channel = f'gl_SubgroupSize == 8 ? {narrow} : {wide}'
            return self.floats(f'pack{packing}(vec{size}({channel}))', 'uint')

        steps = [('Unorm4x8', 0.4, 1 / 255, 2), ('Snorm4x8', 0, -1 / 127, 2),
                 ('Unorm2x16', 0, 1 / 65535, 2), ('Snorm2x16', 0, -1 / 32767, 2),
                 ('Half2x16', 1, 1 / 1024, 6)]
        close = [case(packing, start, start + step) for packing, start, step, _ in steps]
        self.assertIn('same, 5 within', self.expect([], *close, only=['simd8']))
        for packing, start, step, many in steps:
            self.expect(['simd8'], case(packing, start, start + many * step), only=['simd8'])
        counter = 'v[0] = packUnorm4x8(vec4(v[1])); v[i + 64] = v[128] + 1 + gl_SubgroupSize / 32;'
        self.expect(['simd8'], compute(counter, words='0*129'),
                    only=['simd8'])

    def addressed(self, members, body):
        return compute(f'float close = 1 + gl_SubgroupSize * 1e-6; {body}',
                       more='#extension GL_EXT_buffer_reference : require\n'
                            '#extension GL_EXT_shader_explicit_arithmetic_types : require\n'
                            'struct Pair { uint a, b; }; struct Wide { double a, b; };\n'
                            f'layout(buffer_reference) buffer P {{ {members} }};\n'
                            'layout(push_constant) uniform C { P p; };',
                       header='vulkan 1.2\nstorage 1 0*256\npush @1')

    def test_values_behind_an_address_have_the_types_that_are_stored(self):
        halves, doubles = 'float f[64]; float16_t h[64];', 'float f[64]; double d[64];'
        text = self.expect([], self.addressed(halves, 'p.f[i] = close; p.h[i] = float16_t(i);'),
                           self.addressed(halves,
                                          'p.h[i] = float16_t(pow(close, 99)); p.f[i] = i;'),
                           self.addressed(doubles, 'p.f[i] = close; p.d[i] = close / 3.0lf;'),
                           self.addressed('Wide w[];', 'p.w[i] = Wide(close / 3.0lf, 1);'),
                           only=['simd8'])
        self.assertIn('same, 4 within precision', text)
        for members, body in [
                ('Pair at[];', 'p.at[i] = Pair(0x40000000 + gl_SubgroupSize, 1);'),
                (doubles, 'p.f[i] = i % 2 == 0 ? gl_SubgroupSize : 5; p.d[i] = 2;'),
                (doubles, 'p.f[i] = gl_SubgroupSize; p.d[i] = i;'),
                ('uint u[64]; float16_t h[64];',
                 'p.u[i] = gl_SubgroupSize / 8; p.h[i] = float16_t(i);')]:
            with self.subTest(body):
                self.expect(['simd8'], self.addressed(members, body), only=['simd8'])

    def test_the_program_goes_on_with_the_references_values(self):
        case = self.floats('1 + gl_SubgroupSize / 131072.0').replace(
            'expect 0 0*64', 'expect 0 0x3f800800*64')
        status, text = self.sweep([RUN_CASE, '--vulkan', self.write('a.case', case)], ['simd8'])
        self.assertEqual(status, 0, text)
        self.assertIn('within precision', text)


class Commands(SweepTest):
    def test_correct_cases(self):
        cases = ['demote/is-helper.case', 'stages/indexed-distances.case']
        status, text = self.sweep([RUN_CASE, '--vulkan', *(CASES / name for name in cases)])
        self.assertEqual((status, text.count(' same\n')), (0, 7), text)

    @unittest.skipUnless((SHARED / 'cases').exists(), 'the cases are not there')
    def test_the_case_that_assumes_32_lanes(self):
        status, text = self.sweep(['bash', SHARED / 'cases/run-cases',
                                   'misuse/assumed-size-32.case'], ['narrow16'])
        self.assertEqual(status, 1)
        self.assertIn('assumed-size-32.case: SIMD16, subgroup size 32', text)

    def test_a_program_that_never_does_the_same_is_not_blamed_on_the_gpu(self):
        self.write('a.case', compute('v[1] = v[0];', words='COUNT 0*63'))
        script = 'echo >>runs; sed s/COUNT/$(wc -l <runs)/ a.case >b.case; "$0" --vulkan b.case; :'
        status, text = self.sweep(['sh', '-c', script, RUN_CASE], ['simd8'])
        self.assertEqual(status, 1)
        self.assertIn('differs even between two reference runs: dispatch 1', text)
        self.assertNotIn('DIFFERS', text)

    def test_a_program_that_asks_for_other_work_each_time_fails(self):
        self.write('shader', compute('v[0] = COUNT;'))
        self.write('groups', compute('atomicAdd(v[0], 1);', groups='COUNT'))
        seeded = 'echo >>runs; sed s/COUNT/$(wc -l <runs)/ {} >b.case; "$0" --vulkan b.case; :'
        for script, message in [
                (seeded.format('shader'), 'no such work: dispatch 1'),
                (seeded.format('groups'), 'differs even between two reference runs: dispatch 1'),
                ('"$0" --vulkan b.case; [ -e ran ] || "$0" --vulkan b.case; : >ran',
                 'same for only')]:
            status, text = self.sweep(['sh', '-c', script, RUN_CASE], ['simd8'])
            self.assertEqual(status, 1, text)
            self.assertRegex(text, f'(?s){message}.*does not repeat itself')

    def test_other_work_is_not_compared(self):
        self.write('tgl', compute('atomicAdd(v[0], 1);'))
        self.write('skl', Path('tgl').read_text().replace('dispatch 1', 'dispatch 2'))
        script = 'cp $TARN_PLATFORM a.case; "$0" --vulkan a.case; :'
        status, text = self.sweep(['sh', '-c', script, RUN_CASE], ['skl'])
        self.assertEqual(status, 0)
        self.assertRegex(text, '(?s)no such work: dispatch 1.*1 compared only in part')

    def test_nothing_to_compare_is_a_failure(self):
        for command, complaint in ('true', 'no draw or dispatch'), ('gone', 'gone: No such file'):
            status, text = self.sweep([command])
            self.assertEqual(status, 1)
            self.assertIn(complaint, text)

    def test_a_disk_that_fills_is_a_failure(self):
        script = '[ -e ran ] && ulimit -f 0; : >ran; trap "" XFSZ; "$0" >/dev/null; :'
        status, text = self.sweep(['sh', '-c', script, os.environ['SWEPT']], ['simd8'])
        self.assertEqual(status, 1, text)
        self.assertIn('cannot write its results', text)

    def test_a_parent_may_ignore_its_children(self):
        status, text = self.sweep([os.environ['SWEPT']], ['simd8'],
                                  preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertEqual(status, 0, text)

    def test_bad_usage(self):
        for line in ('', '--skip simd4 true', '--skip reference true', '--skip skl, true',
                     '--pictures gone true', f'--skip {",".join(BEHAVIOURS)} true'):
            self.assertEqual(tarn('sweep', *line.split()).returncode, 2, line)

    def test_a_signal_stops_the_command_and_leaves_nothing(self):
        os.mkdir('temporary')
        with subprocess.Popen([os.environ['TARN'], 'sweep', 'sh', '-c', ': >ran; exec sleep 600'],
                              env={**os.environ, 'TMPDIR': 'temporary'}) as sweep:
            while not os.path.exists('ran') and sweep.poll() is None:
                time.sleep(0.01)
            sweep.terminate()
        self.assertEqual((sweep.returncode, os.listdir('temporary')), (-signal.SIGTERM, []))


if __name__ == '__main__':
    unittest.main()
