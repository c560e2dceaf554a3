"""Makes a fuzzer's first inputs from the project's tests: seeds.py NAME BUILD FOLDER

With --replay after that, it makes only a few, in a temporary folder, and runs the program FOLDER
on them in place of libFuzzer.
"""
import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SRC = Path(__file__).resolve().parents[3]
sys.path[:0] = [str(SRC / 'compiler/spirv/tests'), str(SRC / 'intel/isa/tests')]

from isa_testing import assemble  # noqa: E402
from run_filecheck import build_case, split_cases  # noqa: E402
from spirv_testing import build  # noqa: E402

SECTION = re.compile(r'^--- (\w+) (glsl|spirv)\n', re.M)

# The binding that dispatch_seeds.c gives that shape, and how many coordinates it has.
SHAPES = {'1D': (0, 1), '2D': (1, 2), '3D': (2, 3), 'Cube': (3, 3), '1DArray': (4, 2),
          '2DArray': (5, 3), 'CubeArray': (7, 4), '2DMS': (9, 2)}
IMAGE_USES = [
    ('sampler{}', 'textureLod(it, {at}, p.w) + textureLod(it, {at}, 0.5)'),
    ('sampler{}', 'textureGrad(it, {at}, p.xy, p.zw) + textureQueryLevels(it)'),
    ('sampler{}', 'textureGrad(it, {at}, p.xyz, p.wzy)'),
    ('sampler{}', 'textureGather(it, {at}, 1) + textureSize(it, 1).x'),
    ('sampler{}', 'textureGatherOffset(it, {at}, ivec2(p.zw * 8))'),
    ('sampler{}', 'texelFetch(it, {texel}, int(p.w * 2))'),
    ('sampler{}Shadow', 'textureGather(it, {at}, p.w)'),
    ('sampler{}Shadow', 'vec4(textureLod(it, p.xyz, p.w))'),
    ('image{}', 'imageLoad(it, {texel}); imageStore(it, {texel}, p)'),
]
IMAGE_SHADER = '''#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Result {{ vec4 result[]; }};
layout(set = 1, binding = {binding}{format}) uniform {type} it;
void main() {{
   vec4 p = vec4(gl_LocalInvocationID.x) * vec4(0.07, 0.11, -0.05, 0.13);
   result[gl_LocalInvocationID.x] = {use};
}}'''


def case_modules(path, output):
    """The modules of a case, end to end. Nothing, if only run-case can build them."""
    header, *parts = SECTION.split(path.read_text())
    flags = ' '.join(re.findall(r'^options (.*)', header, re.M)).split()
    flags += ['--target-env', 'vulkan' + (re.findall(r'^vulkan (\S+)', header, re.M) or ['1.1'])[0]]
    try:
        return b''.join(build(text, stage if language == 'glsl' else 'spvasm', output,
                              flags).read_bytes()
                        for stage, language, text in zip(parts[::3], parts[1::3], parts[2::3]))
    except AssertionError:
        return b''


def spirv_seeds(built, few):
    cases = sorted((SRC / 'intel/tests').rglob('*.case'))
    shaders = [*(SRC / 'compiler/spirv/tests/shaders').iterdir(),
               *(SRC / 'intel/compiler/tests' / name for name in
                 ['demote.frag', 'descriptors.frag', 'emits.geom', 'selection.comp'])]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, 'module.spv')
        for path in cases[::40 if few else 1]:
            yield case_modules(path, output)
        for path in [] if few else shaders:
            for _, text in split_cases(path):
                yield build_case(path, text, output).read_bytes()
        subprocess.run([built / 'src/intel/tests/random-programs', '--seeds',
                        '0..2' if few else '0..40', '--write', folder],
                       stdout=subprocess.DEVNULL, check=True)
        yield from (path.read_bytes() for path in sorted(Path(folder).iterdir()))


def ir_seeds(_, __):
    for path in sorted(SRC.rglob('*.nir')):
        for _, text in split_cases(path):
            yield re.sub(r' *;.*', '', text).lstrip().encode()


def decoder_seeds(_, __):
    folder = SRC / 'intel/isa/tests'
    for platform in ['skl', 'tgl']:
        for name in ['common', platform]:
            code = assemble(platform, (folder / f'{name}.asm').read_text())
            yield code
            yield from (code[at:at + 16] for at in range(0, len(code), 16))


def recorded_seeds(programs, *arguments, check=True):
    """What those tests save when they are told of a folder."""
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:
            subprocess.run([program, *arguments], env={**os.environ, 'TARN_FUZZ_SEEDS': folder},
                           stdout=subprocess.DEVNULL, check=check)
        yield from (path.read_bytes() for path in sorted(Path(folder).iterdir()))


def write_image_modules(folder, few):
    """Each use of each shape of image, where GLSL has it."""
    pairs = list(itertools.product(SHAPES.items(), IMAGE_USES))[::9 if few else 1]
    for number, ((shape, (binding, count)), (kind, use)) in enumerate(pairs):
        at = 'p.' + 'xyzw'[:count]
        use = use.format(at=at, texel=f'{f"ivec{count}" if count > 1 else "int"}({at} * 8)')
        text = IMAGE_SHADER.format(binding=binding, type=kind.format(shape), use=use,
                                   format=', rgba8' * kind.startswith('image'))
        with contextlib.suppress(AssertionError):
            build(text, 'comp', Path(folder, f'image-{number}'))


def batch_seeds(built, few):
    sim = built / 'src/intel/sim'
    yield from recorded_seeds([sim / 'tests/walker_test', sim / 'raster/tests/stages_test'])
    with tempfile.TemporaryDirectory() as folder:
        write_seeds('spirv', built, folder, few)
        write_image_modules(folder, few)
        yield from recorded_seeds([built / 'src/intel/tests/fuzz/dispatch-seeds'],
                                  *sorted(Path(folder).iterdir()))
    if not few:
        yield from recorded_seeds([sim / 'tests/damage_test'], '1000')
        yield from recorded_seeds(
            [sim / f'tests/{name}_test' for name in ['flushes', 'streamer']] +
            [sim / f'raster/tests/{name}_test' for name in ['draw', 'geometry', 'output']])


def cache_seeds(built, _):
    yield from recorded_seeds([built / 'src/intel/tests/fuzz/replay-cache'], '0', os.devnull,
                              check=False)


def write_seeds(name, built, folder, few=False):
    seeds = dict.fromkeys(filter(None, globals()[f'{name}_seeds'](Path(built), few)))
    for number, seed in enumerate(seeds):
        Path(folder, f'seed-{number:04}').write_bytes(seed)


def replay(name, built, program):
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(name, built, folder, few=True)
        return subprocess.run([program, '10', *sorted(Path(folder).iterdir())]).returncode


if __name__ == '__main__':
    sys.exit((replay if '--replay' in sys.argv else write_seeds)(*sys.argv[1:4]))
