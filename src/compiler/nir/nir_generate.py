"""Renders a Mako template over the opcode and intrinsic tables.

Usage: nir_generate.py TEMPLATE OUTPUT
"""
import sys
from dataclasses import dataclass
from pathlib import Path

from mako.template import Template

from nir_intrinsics import ACCESS, FLAGS, INDICES, INTRINSICS, PURE, Intrinsic
from nir_opcodes import OPCODES, Opcode

ALU_PROPERTIES = ("commutative", "associative", "conversion", "lowered")
SIZES = {"n": "NIR_SIZE_OPEN", "s": "NIR_SIZE_OF_SRC"}


def base_type(alu_type: str) -> str:
    return alu_type.rstrip("0123456789")


def fixed_size(alu_type: str) -> int:
    """0 if the type is unsized."""
    return 1 if alu_type == "bool" else int(alu_type[len(base_type(alu_type)):] or 0)


@dataclass(frozen=True)
class Row:
    """What opcodes and intrinsics have in common."""
    name: str
    flags: tuple[str, ...]
    components: str  # A number or a key of SIZES, like `bits`.
    bits: str
    srcs: tuple[str, ...]
    src_bits: tuple[int, ...]
    src_list: str = ""
    sized_src: int = 0
    indices: tuple[str, ...] = ()
    types: tuple[str, ...] = ()  # The result's, then the sources'.
    has_builder: bool = True


def opcode_row(op: Opcode) -> Row:
    flags = ("alu", *PURE, *(name for name in ALU_PROPERTIES if getattr(op, name)))
    bits = str(fixed_size(op.result) or ("n" if op.conversion else "s"))
    sized_src = next((i for i, src in enumerate(op.srcs) if not fixed_size(src)), 0)
    return Row(op.name, flags, "1", bits, tuple("xyzw"[:len(op.srcs)]),
               tuple(map(fixed_size, op.srcs)), sized_src=sized_src, types=(op.result, *op.srcs))


def intrinsic_row(op: Intrinsic) -> Row:
    components, bits = (op.result or "0x0").split("x")
    srcs = tuple(src for src in op.srcs if not src.endswith("[]"))
    src_bits = tuple(1 if src == "condition" else 0 if (i, bits) == (0, "s") else 32
                     for i, src in enumerate(srcs))
    return Row(op.name, op.flags, components, bits, srcs, src_bits,
               src_list="".join(src[:-2] for src in op.srcs if src.endswith("[]")),
               indices=op.indices, has_builder=op.has_builder)


def instr_flags(row: Row) -> str:
    if "float" in map(base_type, row.types):
        return "NIR_EXACT"
    if ACCESS in row.flags:
        return "NIR_NON_UNIFORM | NIR_VOLATILE | NIR_READ_ONLY"
    return "NIR_HINT_FLATTEN | NIR_HINT_KEEP" if row.name in ("if", "loop") else "0"


def place_indices() -> dict[str, int]:
    """Puts each index at the lowest bits that no index used beside it has."""
    shifts: dict[str, int] = {}
    for name, index in INDICES.items():
        taken = 0
        for op in INTRINSICS:
            for other in op.indices:
                if name in op.indices and other in shifts:
                    taken |= (1 << INDICES[other].bits) - 1 << shifts[other]
        free = [shift for shift in range(65 - index.bits)
                if not taken >> shift & (1 << index.bits) - 1]
        if not free:
            sys.exit(f"no room for the index '{name}' in 64 bits")
        shifts[name] = free[0]
    return shifts


def index_type(name: str) -> str:
    return f"enum nir_{name}" if INDICES[name].values else "uint32_t"


def render(template: str, output: str, **names: object) -> None:
    text = Template(Path(template).read_text(), strict_undefined=True).render(**names)
    Path(output).write_text(f"/* Generated from {Path(template).name}. */\n{text}")


ROWS = [*map(intrinsic_row, INTRINSICS), *map(opcode_row, OPCODES)]

if __name__ == "__main__":
    render(sys.argv[1], sys.argv[2], rows=ROWS, opcodes=OPCODES, indices=INDICES,
           flags=("alu", *ALU_PROPERTIES, *FLAGS), shifts=place_indices(), sizes=SIZES,
           base_type=base_type, fixed_size=fixed_size, index_type=index_type,
           instr_flags=instr_flags)
