"""The language of nir_rules.py: parsing a rule and working out its sizes."""
import ast
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from nir_generate import base_type, fixed_size
from nir_opcodes import OPCODES, Opcode

OPCODE_NAMED = {op.name: op for op in OPCODES}


@dataclass
class Node:
    """An operation, a name or a literal. Nodes that read the same are equal."""
    op: Opcode | None = None
    srcs: list["Node"] = field(default_factory=list)
    name: str = ""
    literal: int | None = None
    size: int = 0
    once: bool = field(default=False, compare=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for src in self.srcs:
            yield from src.walk()

    @property
    def bits(self) -> int:
        assert self.literal is not None
        return self.literal & (1 << self.size) - 1

    @property
    def is_constant(self) -> bool:
        if self.op:
            return all(src.is_constant for src in self.srcs)
        return self.literal is not None or self.name.isupper()

    @property
    def is_float(self) -> bool:
        return bool(self.op and "float" in map(base_type, (self.op.result, *self.op.srcs)))

    @property
    def src_size(self) -> int:
        """The size of an operation's unsized sources."""
        assert self.op
        unsized = [src for src, kind in zip(self.srcs, self.op.srcs) if not fixed_size(kind)]
        return (unsized or self.srcs)[0].size


def to_node(tree: ast.expr) -> Node:
    if isinstance(tree, ast.Name):
        return Node(name=tree.id)
    if not isinstance(tree, ast.Call):
        value = ast.literal_eval(tree)
        if isinstance(value, float):
            return Node(literal=struct.unpack("<I", struct.pack("<f", value))[0], size=32)
        return Node(literal=int(value), size=int(isinstance(value, bool)))

    srcs = [to_node(argument) for argument in tree.args]
    name, _, size = ast.unparse(tree.func).rstrip("]").partition("[")
    if name == "once":
        srcs[0].once = True
        return srcs[0]
    if len(srcs) != len(OPCODE_NAMED[name].srcs):
        raise ValueError(f"{name} has the wrong number of sources")
    return Node(OPCODE_NAMED[name], srcs, size=int(size or 0))


def parse(text: str) -> Node:
    return to_node(ast.parse(text, mode="eval").body)


class Sizes:
    """Classes of nodes that must have one size. An int stands for that size."""

    def __init__(self) -> None:
        self.parent: dict[int | str, int | str] = {}

    def find(self, item: Node | int | str) -> int | str:
        key = (item.name or f"#{id(item)}") if isinstance(item, Node) else item
        while key in self.parent:
            key = self.parent[key]
        return key

    def unify(self, first: Node | int | str, second: Node | int | str) -> None:
        low, high = sorted((self.find(first), self.find(second)), key=lambda k: type(k) is int)
        if low != high:
            if isinstance(low, int):
                raise ValueError(f"a value has both {low} and {high} bits")
            self.parent[low] = high

    def add_types(self, root: Node) -> None:
        for node in root.walk():
            if not node.op:
                continue
            for value, kind in ((node, node.op.result), *zip(node.srcs, node.op.srcs)):
                if size := fixed_size(kind):
                    self.unify(value, size)
                elif value is not node or not node.op.conversion:
                    self.unify(value, f"unsized in {id(node)}")


class Rule:
    """A rule at one size."""

    def __init__(self, pattern: str, replacement: str, when: str, inexact: bool, size: int):
        self.text = f"{pattern} => {replacement}"
        self.pattern, self.replacement = parse(pattern), parse(replacement)
        self.condition = parse(when or "True")
        self.inexact = inexact
        # The nodes whose size the pattern's opcodes leave open, one for each class.
        self.open_sizes: list[Node] = []
        try:
            self.infer_sizes(size)
            self.check()
        except ValueError as error:
            raise ValueError(f"{self.text}: {error}") from None

    def nodes(self) -> list[Node]:
        return [*self.pattern.walk(), *self.replacement.walk(), *self.condition.walk()]

    def infer_sizes(self, default: int) -> None:
        sizes = Sizes()
        sizes.add_types(self.pattern)
        classes = {sizes.find(node): node for node in reversed(list(self.pattern.walk()))}
        self.open_sizes = [node for key, node in classes.items() if isinstance(key, str)]

        sizes.add_types(self.replacement)
        sizes.add_types(self.condition)
        sizes.unify(self.pattern, self.replacement)
        sizes.unify(self.condition, 1)
        for node in self.nodes():
            if node.size:
                sizes.unify(node, node.size)
        for node in self.nodes():
            size = sizes.find(node)
            node.size = size if isinstance(size, int) else default

    def check(self) -> None:
        matched = list(self.pattern.walk())
        for node in (*self.replacement.walk(), *self.condition.walk()):
            if node.name and node not in matched:
                raise ValueError(f"{node.name} is not in the pattern")
            if node.op and node.op.lowered and not node.is_constant and node not in matched[1:]:
                raise ValueError(f"{node.op.name} is lowered, so no rule may make it")
        if not self.condition.is_constant:
            raise ValueError("a condition may read only constants")
        if self.inexact and self.pattern.size == 1:
            raise ValueError("no rule may change the result of a comparison")


RULES: list[Rule] = []
LATE_RULES: list[Rule] = []


def rule(pattern: str, replacement: str, when: str = "", inexact: bool = False,
         sizes: tuple[int, ...] = (32,)) -> None:
    table = LATE_RULES if "once(" in pattern else RULES
    table.extend(Rule(pattern, replacement, when, inexact, size) for size in sizes)


def inexact(pattern: str, replacement: str, when: str = "") -> None:
    rule(pattern, replacement, when, inexact=True)
