"""What the tests of this folder share: iga64's assembler and isa_tool."""

import os
import subprocess
import tempfile
from pathlib import Path

import iga_compare

HERE = Path(__file__).parent


def tool(platform, *arguments, code=b''):
    command = [os.environ['ISA_TOOL'], platform, *arguments]
    return subprocess.run(command, input=code, capture_output=True, check=False)


def complaint(platform, command, code):
    """What isa_tool says against the code; empty if it succeeds."""
    result = tool(platform, command, code=code)
    return (result.stderr.decode() or 'crashed') if result.returncode else ''


def assemble(platform, text, *options):
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, 'kernel.s'), Path(folder, 'kernel.bin')
        source.write_text(text)
        subprocess.run(['iga64', f'-p={iga_compare.IGA_PLATFORMS[platform]}', '-a', *options,
                        source, '-o', binary], check=True)
        return binary.read_bytes()


def disassemble(platform, code):
    return tool(platform, 'disassemble', code=code).stdout.decode()


def differences(platform, code, text):
    with tempfile.NamedTemporaryFile(suffix='.bin') as kernel:
        Path(kernel.name).write_bytes(code)
        return iga_compare.differences(platform, kernel.name, text)
