"""Compares our disassembly of a kernel with that of Intel's iga64."""

import itertools
import os
import subprocess
from typing import Union

IGA_PLATFORMS = {'skl': '9', 'tgl': '12p1'}


def normalised(text: str) -> list[str]:
    """The lines without comments, and with white space folded."""
    lines = (' '.join(line.partition('//')[0].split()) for line in text.splitlines())
    return [line for line in lines if line]


def differences(platform: str, kernel_path: Union[str, 'os.PathLike[str]'],
                our_text: str) -> list[str]:
    """One message for each line that differs, or what iga64 said if it refused the kernel."""
    command = ['iga64', f'-p={IGA_PLATFORMS[platform]}', '-d', os.path.abspath(kernel_path)]
    iga = subprocess.run(command, capture_output=True, text=True, check=False)
    if iga.returncode != 0:
        return [f'iga64 refuses the kernel: {iga.stderr.strip()[:1000]}']

    pairs = itertools.zip_longest(normalised(our_text), normalised(iga.stdout), fillvalue='nothing')
    return [f'line {number}: we print "{ours}", iga64 prints "{theirs}"'
            for number, (ours, theirs) in enumerate(pairs, 1) if ours != theirs]
