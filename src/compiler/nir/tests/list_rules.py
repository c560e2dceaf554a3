"""Writes the rewrite rules as data for test_rules.c: list_rules.py OUTPUT"""
import sys
from pathlib import Path

from nir_rules import LATE_RULES, RULES


def term(node, names):
    if node.op:
        srcs = ", ".join(term(src, names) for src in node.srcs)
        fields = f"OPERATION, {node.size}, nir_op_{node.op.name}, {{{srcs}}}"
    elif node.name:
        kind = "CONSTANT" if node.is_constant else "VARIABLE"
        fields = f"{kind}, {node.size}, {names.index(node.name)}, {{0}}"
    else:
        fields = f"LITERAL, {node.size}, {node.bits:#x}u, {{0}}"
    return f"&(const struct term){{{fields}}}"


def row(rule):
    names = sorted({node.name for node in rule.pattern.walk() if node.name})
    parts = (rule.pattern, rule.replacement, rule.condition)
    terms = ", ".join(term(node, names) for node in parts)
    return f'{{"{rule.text}", {terms}, {int(rule.inexact)}, {int(rule in LATE_RULES)}}},\n'


# undef has no value to try: prove_rules.py covers those rules.
Path(sys.argv[1]).write_text("".join(row(rule) for rule in RULES + LATE_RULES
                                     if "undef" not in rule.text))
