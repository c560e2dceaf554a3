"""Checks our ISA library against kernels that another compiler made.

usage: ISA_TOOL=BUILD/src/intel/isa/tests/isa_tool calibrate.py skl|tgl KERNEL...

Each must decode, encode to the same bytes, validate and read as in iga64.
Mesa's ANV saves its kernels in the folder that INTEL_SHADER_BIN_DUMP_PATH names.
"""

import sys
from pathlib import Path

from isa_testing import complaint, differences, disassemble

# Mesa pads with a compacted nop, which iga64 refuses.
MESA_PADDING = {'skl': bytes.fromhex('7e00002000000000'), 'tgl': bytes.fromhex('6000002000000000')}


def faults(platform, code):
    found = [complaint(platform, command, code) for command in ('round-trip', 'validate')]
    code = code.removesuffix(MESA_PADDING[platform])
    found += differences(platform, code, disassemble(platform, code))
    return [fault.strip() for fault in found if fault]


def main(platform, *paths):
    failed = 0
    for path in paths:
        found = faults(platform, Path(path).read_bytes())
        if found:
            print(f'{path}: {found[0]}')
            failed += 1
    print(f'{len(paths) - failed} passed, {failed} failed')
    return 1 if failed else 0


if __name__ == '__main__':
    if len(sys.argv) < 3 or sys.argv[1] not in MESA_PADDING:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
