"""Compiles the rewrite rules into C: a decision tree for each opcode.

Usage: nir_matcher.py TEMPLATE OUTPUT

A pattern becomes a list of tests, once for each order of its commutative
sources. Rules that make the same test share it, so an instruction that matches
nothing costs about one switch for each of its sources.
"""
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from nir_generate import render
from nir_rule_language import Node, Rule
from nir_rules import LATE_RULES, RULES

# The nodes of a pattern, parents first, each with the C expression for its
# reference. The root has none.
Placement = list[tuple[str, Node]]


def placements(node: Node, ref: str = "") -> Iterator[Placement]:
    orders = [node.srcs]
    if node.op and node.op.commutative and not node.srcs[1].is_constant:
        orders.append([node.srcs[1], node.srcs[0], *node.srcs[2:]])
    for srcs in orders:
        refs = [f"in[{ref}].src[{i}]" if ref else "xyz"[i] for i in range(len(srcs))]
        for parts in product(*map(placements, srcs, refs)):
            yield [(ref, node), *(placed for part in parts for placed in part)]


def constant_value(node: Node) -> str:
    if not node.op:
        return node.name or f"{node.bits:#x}u"
    srcs = ", ".join(map(constant_value, node.srcs))
    return f"FOLD({node.op.name}, {node.size}, {node.src_size}, {srcs})"


class Action:
    """The C function that checks a rule's condition and builds its replacement."""

    def __init__(self, rule: Rule, name: str):
        self.rule, self.name = rule, name
        self.matched = list(rule.pattern.walk())[1:]
        self.parameters: list[Node] = []
        self.statements: list[str] = []
        self.constants = sorted({node.name for node in rule.nodes()[len(self.matched) + 1:]
                                 if node.name.isupper()})
        self.condition = constant_value(rule.condition) if rule.condition.op else ""
        self.result = self.build(rule.replacement)

    def build(self, node: Node) -> str:
        if node.is_constant:
            value = f"nir_imm(b, {node.size}, {constant_value(node)})"
        elif node in self.matched:
            if node not in self.parameters:
                self.parameters.append(node)
            return f"p{self.parameters.index(node)}"
        else:
            assert node.op
            srcs = [*map(self.build, node.srcs), "NIR_NONE", "NIR_NONE"][:3]
            value = f"nir_build_alu(b, nir_op_{node.op.name}, {node.size}, {', '.join(srcs)})"

        if value not in self.statements:
            self.statements.append(value)
        return f"t{self.statements.index(value)}"

    def call(self, placement: Placement, late: bool) -> str:
        refs = [next(ref for ref, node in placement if node == parameter)
                for parameter in self.parameters]
        values = [next(f"in[{ref}].value" for ref, node in placement if node.name == name)
                  for name in self.constants]
        flags = [f"in[{ref}].flags" for ref, node in placement[1:] if node.is_float]
        arguments = ["b", " | ".join(flags) or "0",
                     *(f"b->map[{ref}]" if late else ref for ref in refs), *values]
        return f"{self.name}({', '.join(arguments)})"


@dataclass
class Case:
    tests: dict[str, str]  # C expressions and the values that they must have.
    call: str


def tests_of(rule: Rule, placement: Placement) -> dict[str, str]:
    shapes, details = {}, {}
    first_ref: dict[str, str] = {}
    for ref, node in placement:
        if node.op and ref:
            shapes[f"shape(in, {ref})"] = f"nir_op_{node.op.name}"
        elif not node.op and (node.is_constant or node.name == "undef"):
            shapes[f"shape(in, {ref})"] = "nir_op_const"

        if node.name == "undef":
            details[f"in[{ref}].op"] = "nir_op_undef"
        elif node.literal is not None:
            details[f"in[{ref}].value"] = f"{node.bits:#x}u"
        elif node.name and first_ref.setdefault(node.name, ref) != ref:
            details["({} == {})".format(*sorted((first_ref[node.name], ref)))] = "true"
        if node.once:
            details[f"uses[{ref}]"] = "1"

    sizes = {f"in[{ref}].bit_size" if ref else "bit_size": str(node.size)
             for ref, node in placement if any(node is other for other in rule.open_sizes)}
    return shapes | details | sizes


def decision_tree(cases: list[Case]) -> Iterator[str]:
    """A branch that matches nothing falls out, to the cases that lack its test."""
    while cases:
        if not cases[0].tests:
            yield f"TRY({cases[0].call});"
            cases = cases[1:]
            continue

        tested = next(iter(cases[0].tests))
        branches: dict[str, list[Case]] = {}
        for case in cases:
            if tested in case.tests:
                rest = {key: value for key, value in case.tests.items() if key != tested}
                branches.setdefault(case.tests[tested], []).append(Case(rest, case.call))
        cases = [case for case in cases if tested not in case.tests]

        single = len(branches) == 1
        yield f"if ({tested} == {next(iter(branches))}) {{" if single else f"switch ({tested}) {{"
        for value, branch in branches.items():
            lines = [f"   {line}" for line in decision_tree(branch)]
            yield from lines if single else [f"case {value}:", *lines, "   break;"]
        yield "}"


@dataclass
class Table:
    name: str
    late: bool
    actions: list[Action]
    trees: dict[str, list[str]]


def compile_table(name: str, rules: list[Rule], late: bool) -> Table:
    actions = [Action(rule, f"{name}_{i}") for i, rule in enumerate(rules)]
    cases: dict[str, list[Case]] = {}
    for action in actions:
        assert action.rule.pattern.op
        distinct: list[Case] = []
        for placement in placements(action.rule.pattern):
            tests = tests_of(action.rule, placement)
            if all(tests != case.tests for case in distinct):
                distinct.append(Case(tests, action.call(placement, late)))
        cases.setdefault(action.rule.pattern.op.name, []).extend(distinct)
    return Table(name, late, actions, {op: list(decision_tree(cases[op])) for op in cases})


if __name__ == "__main__":
    render(sys.argv[1], sys.argv[2], tables=[compile_table("rewrite", RULES, False),
                                             compile_table("late_rewrite", LATE_RULES, True)])
