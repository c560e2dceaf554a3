"""Compiles OpenCL C with ocloc, and writes the kernels as a C table.

usage: compile_kernels.py OCLOC OBJCOPY DEVICE SOURCE OUTPUT
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import yaml


def dump_sections(objcopy, folder, names):
    options = [f'--dump-section={name}={name}' for name in names]
    subprocess.run([objcopy, '-I', 'elf64-little', *options, 'kernels', 'copy'],
                   cwd=folder, check=True)
    return [(folder / name).read_bytes() for name in names]


def describe(kernel, code):
    environment = kernel['execution_env']
    buffers = {entry['type']: entry['size']
               for entry in kernel.get('per_thread_memory_buffers', [])}
    arguments = ''.join(
        f'{{ARGUMENT_{entry["arg_type"].upper()}, {entry.get("arg_index", 0)}, '
        f'{entry["offset"]}, {entry["size"]}}}, '
        for entry in kernel['payload_arguments'] if entry['size'])
    surfaces = ''.join(f'[{entry["bti_value"]}] = {entry["arg_index"] + 1}, '
                       for entry in kernel['binding_table_indices'])
    return f'''   {{
      .name = "{kernel['name']}",
      .simd = {environment['simd_size']},
      .shared_bytes = {environment.get('slm_size', 0)},
      .scratch_bytes = {buffers.get('scratch', 0)},
      .local_id_bytes = {kernel['per_thread_payload_arguments'][0]['size']},
      .arguments = {{{arguments}}},
      .surfaces = {{{surfaces}}},
      .size = {len(code)},
      .code = (const uint8_t[]){{{', '.join(map(str, code))}}},
   }},
'''


def main(ocloc, objcopy, device, source, output):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([ocloc, 'compile', '-q', '-file', Path(source).resolve(), '-device', device,
                        '-options', '-cl-std=CL2.0', '--format', 'zebin', '-output', 'kernels',
                        '-output_no_suffix'], cwd=folder, check=True)
        kernels = yaml.safe_load(dump_sections(objcopy, folder, ['.ze_info'])[0])['kernels']
        codes = dump_sections(objcopy, folder, [f'.text.{k["name"]}' for k in kernels])

    Path(output).write_text(
        '#include "intel/sim/tests/calibration.h"\n\n'
        f'const struct foreign_kernel foreign_kernels_{device}[] = {{\n'
        f'{"".join(map(describe, kernels, codes))}   {{0}},\n}};\n')


if __name__ == '__main__':
    main(*sys.argv[1:])
