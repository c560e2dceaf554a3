"""Builds modules with the Khronos tools, and runs them on the NIR interpreter."""
import struct
import subprocess
from pathlib import Path


def build(source, kind, output, flags=()):
    """`kind` is "spvasm" or the suffix of a GLSL stage."""
    if kind == "spvasm":
        command = ["spirv-as", "--target-env", "vulkan1.2", "-"]
    else:
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "--stdin", "-S",
                   kind]
    done = subprocess.run([*command, *flags, "-o", output], input=source, text=True,
                          capture_output=True)
    assert done.returncode == 0, f"{source}\n{done.stdout}{done.stderr}"
    return Path(output)


def optimize(module, *passes):
    output = module.with_suffix(".opt.spv")
    subprocess.run(["spirv-opt", *(passes or ["-O"]), module, "-o", output], check=True)
    return output


def run(tool, module, words):
    """Returns what the shader leaves of the words in its buffer."""
    layout = f"<{len(words)}I"
    done = subprocess.run([tool, "--run", module], input=struct.pack(layout, *words),
                          capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return list(struct.unpack(layout, done.stdout))


def float_bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def bits_float(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]
