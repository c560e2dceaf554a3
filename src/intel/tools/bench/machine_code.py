"""Measures the kernels' bytes, and so takes neither driver's word for anything."""

import re
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .client import Client, Failure, Table, output_of
from .comparison import kernels_of, print_names, shaders_of
from .markdown import Row, print_heading, print_table, ratio

IGA_PLATFORMS = {'skl': '9', 'tgl': '12p1'}
ILLEGAL_INSTRUCTION = bytes(16)
# ANV rounds a kernel up to 16 bytes with a compacted nop, which iga64 refuses.
ANV_PADDING = {'skl': bytes.fromhex('7e00002000000000'), 'tgl': bytes.fromhex('6000002000000000')}
FILES_PER_COMMAND = 500
MUCH_SLOWER = 1.25

ANV_STAGES = {'vertex': 'vert', 'tessellation control': 'tesc', 'tessellation evaluation': 'tese',
              'geometry': 'geom', 'fragment': 'frag', 'compute': 'comp'}
ANV_HEADING = re.compile(rf'^Native code for .*?({"|".join(ANV_STAGES)}) shader.* (\w+)\)\n'
                         r'SIMD(\d+) shader: (\d+) instructions', re.MULTILINE)

# By pipeline, stage and width.
Key = tuple[str, str, int]
Code = dict[Key, bytes]


@dataclass
class Estimate:
    cycles: int
    stalls: int


def name_of(key: Key) -> str:
    return '{} {} SIMD{}'.format(*key)


def tarn_code(client: Client) -> tuple[Table, Code]:
    table = client.tarn_at_all_widths(1, ('; code ',), TARN_DEBUG='code')
    code = {}
    for name, pipeline in table.pipelines.items():
        for note in pipeline.notes:
            stage, simd, digits = note.split()[2:]
            code[name, stage, int(simd)] = bytes.fromhex(digits)
    if not code:
        raise Failure('Tarn printed no kernel')
    return table, code


def anv_code(client: Client) -> tuple[Table, Code]:
    """ANV names its dumps by a hash, and only the heading of a listing says whose that is."""
    code = {}
    with tempfile.TemporaryDirectory() as folder:
        table = client.run_anv(1, ('Native code for ', 'SIMD'), INTEL_SHADER_BIN_DUMP_PATH=folder,
                               INTEL_DEBUG='vs,tcs,tes,gs,fs,cs')
        for name, pipeline in table.pipelines.items():
            for kind, digest, simd, count in ANV_HEADING.findall('\n'.join(pipeline.notes)):
                stage = ANV_STAGES[kind]
                kept = pipeline.shaders.get(stage, {}).get(int(simd))
                if kept and kept['instructions'] == int(count):
                    dump = Path(folder, f'{digest}.bin').read_bytes()
                    code[name, stage, int(simd)] = dump.removesuffix(ANV_PADDING[client.platform])
    return table, code


def count_with_iga(platform: str, kernels: list[bytes]) -> list[tuple[int, int]]:
    """The instructions and the messages of each. Jumps are relative, so one listing has all."""
    with tempfile.NamedTemporaryFile(suffix='.bin') as file:
        Path(file.name).write_bytes(b''.join(code + ILLEGAL_INSTRUCTION for code in kernels))
        listing = output_of(['iga64', f'-p={IGA_PLATFORMS[platform]}', '-d', file.name])

    counts = []
    instructions = messages = 0
    for opcode in re.findall(r'^\s*(?:\(\S+\)\s+)?([a-z][\w.]*)', listing, re.MULTILINE):
        if opcode == 'illegal' and instructions:
            counts.append((instructions, messages))
            instructions = messages = 0
        instructions += opcode not in ('illegal', 'nop', 'sync.nop')
        messages += opcode.startswith('send')
    if len(counts) != len(kernels):
        raise Failure(f'iga64 listed {len(counts)} kernels of {len(kernels)}')
    return counts


def check_counts(platform: str, drivers: dict[str, tuple[Table, Code]]) -> bool:
    """Returns whether Tarn's all agree. ANV's show whether the two count by one rule."""
    print_heading("Counts beside iga64's listing")
    rows: list[Row] = []
    wrong: dict[str, list[str]] = {}
    for driver, (table, code) in drivers.items():
        stats = [table.pipelines[name].shaders[stage][simd] for name, stage, simd in code]
        claimed = [(s['instructions'], s['sends'] + s['spills'] + s['fills']) for s in stats]
        listed = count_with_iga(platform, list(code.values()))
        wrong[driver] = [f'{name_of(key)}: {ours} reported, {theirs} listed'
                         for key, ours, theirs in zip(code, claimed, listed) if ours != theirs]
        rows.append((driver, len(code), *(sum(pair[i] for pair in side)
                                          for i in (0, 1) for side in (claimed, listed))))

    print_table(('', 'Kernels', 'Instructions', 'Listed', 'Sends, spills and fills', 'Listed'),
                rows)
    for driver, names in wrong.items():
        print_names(f'Kernels of {driver} that differ in (instructions, messages)', names)
    return not wrong['Tarn']


def estimate(client: Client, code: Code, keys: list[Key]) -> dict[Key, Estimate]:
    names = [str(number) for number in range(len(keys))]
    text = ''
    with tempfile.TemporaryDirectory() as folder:
        for name, key in zip(names, keys):
            Path(folder, name).write_bytes(code[key])
        for first in range(0, len(names), FILES_PER_COMMAND):
            text += output_of([client.tarn, 'disasm', '-p', client.platform, '--cycles',
                               *(Path(folder, name)
                                 for name in names[first:first + FILES_PER_COMMAND])])
    pairs = re.findall(r'(\d+) cycles, (\d+) stalled', text)
    return {key: Estimate(*map(int, pair)) for key, pair in zip(keys, pairs, strict=True)}


def summary(label: str, pairs: list[tuple[Estimate, Estimate]]) -> Row:
    ratios = [ours.cycles / theirs.cycles for ours, theirs in pairs]
    return (label, len(pairs), f'{statistics.geometric_mean(ratios):.3f}',
            sum(r > MUCH_SLOWER for r in ratios), sum(r < 1 / MUCH_SLOWER for r in ratios),
            *(f'{statistics.mean(e.stalls / e.cycles for e in side):.0%}' for side in zip(*pairs)))


def compare_cycles(client: Client, tarn: tuple[Table, Code], anv: tuple[Table, Code],
                   worst: int) -> None:
    print_heading("Cycles, as one model estimates them for both drivers' code")
    # The model guesses how often a loop runs, which would swamp the rest if only one unrolled it.
    kernels = kernels_of(shaders_of(tarn[0], anv[0]))
    keys = [key for shader, simd in kernels
            if shader.tarn[simd]['loops'] == shader.anv[simd]['loops']
            and (key := (shader.pipeline, shader.stage, simd)) in anv[1]]
    if not keys:
        raise Failure('there is no kernel of ANV to compare')
    print(f'{len(keys):,} of {len(kernels):,} kernels were dumped, with as many loops in both.\n')

    ours, theirs = estimate(client, tarn[1], keys), estimate(client, anv[1], keys)
    groups = {'All': keys} | {stage: [key for key in keys if key[1] == stage]
                              for stage in ANV_STAGES.values()}
    print_table(('Stage', 'Kernels', 'Tarn ÷ ANV, geometric mean', f'Over {MUCH_SLOWER}',
                 f'Under {1 / MUCH_SLOWER}', 'Tarn stalls', 'ANV stalls'),
                [summary(label, [(ours[key], theirs[key]) for key in group])
                 for label, group in groups.items() if group])
    if worst:
        keys.sort(key=lambda key: theirs[key].cycles / ours[key].cycles)
        print_table(('Estimated cycles', 'Tarn', 'ANV', 'Tarn ÷ ANV'),
                    [(name_of(key), ours[key].cycles, theirs[key].cycles,
                      ratio(ours[key].cycles, theirs[key].cycles)) for key in keys[:worst]])
