"""Turns the SPIRV-Headers grammar into tables of names and operand shapes.

Usage: spirv_info.py GRAMMAR_FOLDER TEMPLATE OUTPUT
"""
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mako.template import Template

# What SPIR-V gained after the grammar of Debian 12. An opcode names the older
# one whose operands it shares. Capabilities are here to be refused by name.
LATER_OPCODES = {"OpExtInstWithForwardRefsKHR": (4433, "OpExtInst")}
LATER_ENUMERANTS = {
    "ExecutionMode": {"MaximallyReconvergesKHR": 6023},
    "Capability": {
        "UntypedPointersKHR": 4473,
        "QuadControlKHR": 5087,
        "BFloat16TypeKHR": 5116,
        "CooperativeMatrixKHR": 6022,
        "ReplicatedCompositesEXT": 6024,
        "FloatControls2": 6029,
    },
}

NAMED_KINDS = ("AddressingModel", "BuiltIn", "Capability", "Dim", "ExecutionMode",
               "ExecutionModel", "StorageClass")

CLASSES = {
    "PREAMBLE": "Annotation Debug Mode-Setting",
    "TYPE": "Type-Declaration",
    "CONSTANT": "Constant-Creation",
    "ALU": "Arithmetic Bit Conversion Derivative Relational_and_Logical",
    "COMPOSITE": "Composite",
    "MEMORY": "Memory",
    "ATOMIC": "Atomic",
    "BARRIER": "Barrier",
    "IMAGE": "Image",
    "SUBGROUP": "Group Non-Uniform",
}
SHAPE_WORDS = 16


@dataclass(frozen=True)
class Shape:
    name: str
    id_words: int
    min_words: int
    max_words: int
    result_word: int
    op_class: str


def shape(name: str, instruction: Any, open_ended: set[str]) -> Shape:
    """`open_ended` holds the kinds of operand that may take several words."""
    operands = instruction.get("operands", [])
    id_words = result_word = 0
    is_bounded = True
    for word, operand in enumerate(operands, 1):
        kind, repeats = operand["kind"], operand.get("quantifier") == "*"
        if kind == "IdResult":
            result_word = word
        elif kind == "ImageOperands":
            id_words |= -1 << word + 1
        elif kind.startswith("Id") and kind != "IdResultType" and is_bounded:
            id_words |= (-1 if repeats else 1) << word
        is_bounded &= not repeats and kind not in open_ended

    op_class = next((ours for ours, theirs in CLASSES.items()
                     if instruction["class"] in theirs.split()), "OTHER")
    return Shape(name, id_words % (1 << SHAPE_WORDS),
                 1 + sum("quantifier" not in operand for operand in operands),
                 1 + len(operands) if is_bounded else 0, result_word, op_class)


def shapes(core: Any) -> dict[int, Shape]:
    open_ended = {"LiteralString", "LiteralContextDependentNumber", "LiteralSpecConstantOpInteger"}
    open_ended |= {kind["kind"] for kind in core["operand_kinds"]
                   if any("parameters" in each for each in kind.get("enumerants", []))}
    by_name = {each["opname"]: each for each in core["instructions"]}
    table = {opcode: shape(name, by_name[model], open_ended)
             for name, (opcode, model) in LATER_OPCODES.items()}
    for name, each in by_name.items():
        table.setdefault(each["opcode"], shape(name, each, open_ended))
    return dict(sorted(table.items()))


def enumerants(core: Any, kind: str) -> dict[int, str]:
    listed = next(each for each in core["operand_kinds"] if each["kind"] == kind)
    names = {value: name for name, value in LATER_ENUMERANTS.get(kind, {}).items()}
    for each in listed["enumerants"]:
        names.setdefault(each["value"], each["enumerant"])
    return dict(sorted(names.items()))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def main(folder: str, template: str, output: str) -> None:
    core = json.loads(Path(folder, "spirv.core.grammar.json").read_text())
    glsl = json.loads(Path(folder, "extinst.glsl.std.450.grammar.json").read_text())
    later = {name: opcode for name, (opcode, _) in LATER_OPCODES.items()}
    for kind, values in LATER_ENUMERANTS.items():
        later |= {kind + name: value for name, value in values.items()}

    text = Template(Path(template).read_text(), strict_undefined=True).render(
        shapes=shapes(core), glsl=glsl["instructions"], later=later,
        kinds={snake_case(kind): enumerants(core, kind) for kind in NAMED_KINDS})
    Path(output).write_text(f"/* Generated from {Path(template).name}. */\n{text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
