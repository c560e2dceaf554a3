"""GLSL, HLSL and SPIR-V assembly give the code that their SPIR-V gives."""

import array
import codecs
import os
import subprocess
import unittest
from pathlib import Path

from harness import EXAMPLE, HERE, TWO_STAGES, ToolTest

GLSL = '''#version 450
// Größe
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
void main() { color = tint * 3.0; }
'''
INCLUDING = GLSL.replace('3.0', 'GAIN').replace(
    '\n', '\n#extension GL_GOOGLE_include_directive : require\n#include "gain.glsl"\n', 1)
HLSL = 'float4 %s(float4 tint : COLOR0) : SV_Target { return tint * 3.0; }\n'
SUBGROUP_SIZE = '''#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer Out { uint size; };
void main() { size = gl_SubgroupSize; }
'''


class Languages(ToolTest):
    def spirv(self, name, text, version='vulkan1.0'):
        subprocess.run(['glslangValidator', '--quiet', '--target-env', version, '-o', 'out.spv',
                        self.write(name, text)], check=True)
        return Path('out.spv').read_bytes()

    def expected(self):
        return self.code('-', input=self.spirv('plain.frag', GLSL))

    def test_glsl_under_any_name(self):
        expected = self.expected()
        for name in 'a.frag', 'a.vert.frag.glsl', 'A.FRAG', '-o $(touch x); \'".frag':
            self.assertEqual(self.code('--', self.write(name, GLSL)), expected, name)

    def test_text_as_other_systems_save_it(self):
        def saved(text, line_end='\r\n'):
            return codecs.BOM_UTF8 + text.replace('\n', line_end).encode()

        self.assertEqual(self.code(self.write('a.frag', saved(GLSL))), self.expected())
        self.write('a.spvasm', saved(TWO_STAGES.read_text(), '\r'))
        self.assertEqual(self.code('--entry', 'fs', 'a.spvasm'),
                         self.code('--entry', 'fs', self.assemble()))
        self.refuse('b.frag: .*UTF-16', 'compile', self.write('b.frag', GLSL.encode('utf-16')))

    def test_includes_are_found_beside_the_file(self):
        self.write('folder/body.glsl', GLSL.partition('\n')[2])
        self.write('folder/a.frag', '#version 450\n#extension GL_GOOGLE_include_directive : require'
                                    '\n#include "body.glsl"\n')
        self.assertEqual(self.code('folder/a.frag'), self.expected())

    def test_includes_are_sought_in_order(self):
        self.write('ü b/a.frag', INCLUDING)
        expected = self.expected()
        for place in '.', 'second', 'the first', 'ü b':
            self.write(f'{place}/gain.glsl', '#define GAIN 3.0\r\n')
            self.assertEqual(self.code('-I', 'the first', '-I', os.path.abspath('second'),
                                       'ü b/a.frag'), expected, place)
            self.write(f'{place}/gain.glsl', '#define GAIN 4.0\n')

    def test_an_include_with_a_byte_order_mark(self):
        self.write('d/a.frag', INCLUDING)
        for encoding in 'utf-8-sig', 'utf-16':
            self.write('d/gain.glsl', '#define GAIN 3.0\n'.encode(encoding))
            self.refuse('d/a.frag: d/gain.glsl: .*byte order mark', 'compile', 'd/a.frag')

    def test_macros(self):
        self.write('a.frag', GLSL.replace('3.0', '(ON * GAIN)'))
        self.write('a.frag.hlsl', (HLSL % 'main').replace('3.0', '(ON * GAIN)'))
        for name in 'a.frag', 'a.frag.hlsl':
            self.assertEqual(self.code('-DON', '-D', 'GAIN=(1.0 + 2.0)', name), self.expected())

    def test_glsl_on_standard_input(self):
        text = codecs.BOM_UTF8 + GLSL.encode()
        self.assertEqual(self.code('--stage', 'frag', '-', input=text), self.expected())
        self.assertEqual(self.code('--stage', 'vert', self.write('a.frag', GLSL)), self.expected())
        self.refuse('-: .*give --stage', 'compile', '-', input=text)

    def test_debug_information_never_changes_the_code(self):
        for source in EXAMPLE, HERE / 'shaders/sums.comp':
            codes = set()
            for flag in '-g0', '-gVS', '-g':
                subprocess.run(['glslangValidator', '--quiet', '--target-env', 'vulkan1.2', flag,
                                '-o', 'a.spv', source], check=True)
                codes.add(self.code('a.spv'))
            subprocess.run(['spirv-opt', '--strip-debug', '--compact-ids', 'a.spv', '-o',
                            'bare.spv'], check=True)
            self.assertEqual(codes, {self.code('bare.spv')}, source)

    def test_hlsl(self):
        expected = self.expected()
        self.assertEqual(self.code(self.write('a.frag.hlsl', HLSL % 'main')), expected)
        self.write('b.frag.hlsl', HLSL % 'shade')
        self.assertEqual(self.code('--entry', 'shade', 'b.frag.hlsl'), expected)
        self.refuse("b.frag.hlsl: it has no function 'main'", 'compile', 'b.frag.hlsl')

    def test_spirv_is_known_by_its_content(self):
        words = array.array('I', self.spirv('plain.frag', GLSL))
        expected = self.code('out.spv')
        self.assertEqual(self.code(self.write('binary.frag', words.tobytes())), expected)
        words.byteswap()
        self.assertEqual(self.code(self.write('swapped.frag', words.tobytes())), expected)

    def test_assembly_keeps_its_version(self):
        codes = []
        for version in 'vulkan1.1', 'vulkan1.3':
            self.spirv('size.comp', SUBGROUP_SIZE, version)
            codes.append(self.code('--simd', '8', 'out.spv'))
            text = subprocess.check_output(['spirv-dis', 'out.spv'])
            self.assertEqual(self.code('--simd', '8', '-', input=text), codes[-1])
        self.assertNotEqual(*codes)

    def test_errors_name_the_line(self):
        self.write('a.frag', GLSL.replace('* 3.0', '* gain'))
        self.refuse("a.frag: glslangValidator: line 5: 'gain' : undeclared", 'compile', 'a.frag')
        self.write('a.spvasm', 'OpCapability Shader\nOpFrob\n')
        self.refuse('a.spvasm: spirv-as: line 2: .*OpFrob', 'compile', 'a.spvasm')

    def test_what_cannot_be_translated(self):
        self.refuse(r'a.glsl: .*NAME\.frag\.glsl', 'compile', self.write('a.glsl', GLSL))
        self.refuse('a.frag: it is empty', 'compile', self.write('a.frag', '\n'))
        self.write('a.task', '#version 450\n#extension GL_NV_mesh_shader : require\n'
                             'void main() {}\n')
        self.refuse('a.task: .*MeshShadingNV', 'compile', 'a.task')

    def test_a_translator_that_is_missing_or_dies(self):
        only_here = {'PATH': os.getcwd()}
        self.refuse('a.frag: .*install the package glslang-tools',
                    'compile', self.write('a.frag', GLSL), env=only_here)
        self.write_script('glslangValidator', 'kill -TERM $$\n')
        self.refuse('a.frag: glslangValidator failed: Terminated',
                    'compile', 'a.frag', env=only_here)


if __name__ == '__main__':
    unittest.main()
