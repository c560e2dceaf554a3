"""Random graphs of blocks must compute what a walk of the graph does.

Usage: test_random_graphs.py SPIRV2NIR [FIRST_SEED COUNT]

Inside a construct, SPIR-V allows flow that no GLSL gives: paths may join
anywhere, and a conditional branch needs no merge instruction if one of its
targets was named before. spirv-val must vouch for most of the graphs.
"""
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from spirv_testing import build, optimize, run

LANES = 32
MASK = 0xFFFFFFFF
STEPS = 60  # After this many blocks, no loop repeats.
# Conditions that are known when the graph is read, or once it is inlined.
FIXED = {"%true": True, "%false": False, "%yes": True, "%no": False}


@dataclass(eq=False)
class Block:
    number: int
    variable: str
    targets: tuple = ()  # Empty for a return. A switch has the default first.
    merges: tuple = ()  # The merge block, then a loop's continue target.
    test: str = "bit"  # Or "switch", "repeat" or a key of FIXED.

    def __str__(self):
        return f"%b{self.number}"


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def block(self):
        self.count += 1
        block = Block(self.count, self.random.choice("aab"))
        if self.random.random() < 0.1:
            block.test = self.random.choice(list(FIXED))
        return block

    def blocks(self, least, most):
        return [self.block() for _ in range(self.random.randint(least, most))]

    def region(self, blocks, entries, ends, exits, depth):
        """Links the blocks forwards. `exits` are also open to nested constructs."""
        named = {entry: set(entries) for entry in entries}
        for i, block in enumerate(blocks):
            if block not in named:
                continue
            last = self.construct(block, exits, depth + 1)
            ways = blocks[i + 1:i + 4] * 4 + ends * 2 + list(exits.values())
            targets = [self.random.choice(ways)]
            known = [way for way in ways if way in named[block] or way in exits.values()]
            if known and self.random.random() < 0.7:
                targets.append(self.random.choice(known))
                self.random.shuffle(targets)
                named[block].update(targets)
            if exits and self.random.random() < 0.04 and "latch" not in exits:
                continue
            last.targets = tuple(targets)
            for target in targets:
                named.setdefault(target, set()).update(named[block])

    def construct(self, header, exits, depth):
        """May make the block a header. Returns the block to go on from."""
        if self.random.random() < 0.3 * depth or "latch" in exits:
            return header
        merge = self.block()
        self.random.choice([self.selection, self.selection, self.loop, self.switch])(
            header, merge, exits, depth)
        return merge

    def selection(self, header, merge, exits, depth):
        blocks = self.blocks(2, 7)
        header.merges = (merge,)
        header.targets = tuple(self.random.sample([blocks[0], self.random.choice(blocks[1:])], 2))
        self.region(blocks, header.targets, [merge], exits, depth)

    def loop(self, header, merge, exits, depth):
        blocks, target, latch = self.blocks(1, 5), self.block(), self.block()
        header.merges, header.targets = (merge, target), (blocks[0],)
        self.region(blocks, blocks[:1], [target], {"break": merge, "continue": target}, depth)
        self.selection(target, latch, {"latch": latch}, depth)
        latch.targets, latch.test = (header, merge), self.random.choice(["repeat"] * 5 + ["%false"])

    def switch(self, header, merge, exits, depth):
        cases = [self.blocks(1, 4) for _ in range(self.random.randint(1, 3))]
        header.merges, header.test = (merge,), "switch"
        header.targets = (merge, *(case[0] for case in cases))
        for case, following in zip(cases, [*header.targets[2:], merge]):
            self.region(case, case[:1], [following], {**exits, "case": merge}, depth)

    def graph(self):
        entry = last = self.block()
        for _ in range(3):
            last.targets = (self.block(),)
            last = self.construct(last.targets[0], {}, 0)
        return entry


def walk(block, seed):
    s = {"a": seed, "b": 1, "steps": 0}
    while True:
        mixed = (s["a"] + s["b"]) * 0x9E3779B1 + block.number & MASK
        s[block.variable] = mixed
        s["steps"] += 1
        if not block.targets:
            return s["a"] ^ s["b"]
        if block.test == "switch":
            choice = mixed >> 30 if mixed >> 30 < len(block.targets) else 0
        else:
            choice = not {"bit": mixed >> 31, "repeat": s["steps"] < STEPS, **FIXED}[block.test]
        block = block.targets[choice % len(block.targets)]


def terminator(block):
    n, targets = block.number, block.targets
    if not targets:
        return f"""%ra{n} = OpLoad %uint %a
            %rb{n} = OpLoad %uint %b
            %r{n} = OpBitwiseXor %uint %ra{n} %rb{n}
            OpReturnValue %r{n}"""
    if len(targets) == 1:
        return f"OpBranch {targets[0]}"
    if block.test == "switch":
        cases = " ".join(f"{i} {target}" for i, target in enumerate(targets) if i)
        return f"OpSwitch %top{n} {targets[0]} {cases}"
    condition = block.test if block.test in FIXED else f"%{block.test}{n}"
    return f"OpBranchConditional {condition} {targets[0]} {targets[1]}"


def block_text(block):
    n = block.number
    merge = ["", "OpSelectionMerge {} None", "OpLoopMerge {} {} None"][len(block.merges)]
    return f"""{block} = OpLabel
        %x{n} = OpLoad %uint %a
        %y{n} = OpLoad %uint %b
        %sum{n} = OpIAdd %uint %x{n} %y{n}
        %product{n} = OpIMul %uint %sum{n} %golden
        %mixed{n} = OpIAdd %uint %product{n} %k{n}
        OpStore %{block.variable} %mixed{n}
        %before{n} = OpLoad %uint %steps
        %after{n} = OpIAdd %uint %before{n} %k1
        OpStore %steps %after{n}
        %top{n} = OpShiftRightLogical %uint %mixed{n} %k30
        %bit{n} = OpUGreaterThan %bool %top{n} %k1
        %repeat{n} = OpULessThan %bool %after{n} %k{STEPS}
        {merge.format(*block.merges)}
        {terminator(block)}"""


def depth_first(entry):
    """Dominators come first, as they must, but a join precedes some of its sources."""
    order, stack, merges = {}, [entry], []
    while stack or merges:
        block = (stack or merges).pop()
        if block not in order:
            order[block] = None
            stack += block.targets
            merges += block.merges
    return list(order)


def module_text(entry):
    blocks = depth_first(entry)
    numbers = {0, 1, 30, STEPS, *(block.number for block in blocks)}
    constants = "\n".join(f"%k{k} = OpConstant %uint {k}" for k in sorted(numbers))
    body = "\n".join(map(block_text, blocks))
    return f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %data
        OpExecutionMode %main LocalSize {LANES} 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %words = OpTypeRuntimeArray %uint
        %Data = OpTypeStruct %words
        %data_pointer = OpTypePointer StorageBuffer %Data
        %word_pointer = OpTypePointer StorageBuffer %uint
        %input = OpTypePointer Input %uint
        %local = OpTypePointer Function %uint
        %main_type = OpTypeFunction %void
        %graph_type = OpTypeFunction %uint %uint %bool %bool
        %true = OpConstantTrue %bool
        %false = OpConstantFalse %bool
        %golden = OpConstant %uint 0x9E3779B1
        {constants}
        %index = OpVariable %input Input
        %data = OpVariable %data_pointer StorageBuffer
        %main = OpFunction %void None %main_type
        %main_start = OpLabel
        %lane = OpLoad %uint %index
        %word = OpAccessChain %word_pointer %data %k0 %lane
        %given = OpLoad %uint %word
        %result = OpFunctionCall %uint %graph %given %true %false
        OpStore %word %result
        OpReturn
        OpFunctionEnd
        %graph = OpFunction %uint None %graph_type
        %seed = OpFunctionParameter %uint
        %yes = OpFunctionParameter %bool
        %no = OpFunctionParameter %bool
        %start = OpLabel
        %a = OpVariable %local Function
        %b = OpVariable %local Function %k1
        %steps = OpVariable %local Function %k0
        OpStore %a %seed
        OpBranch {entry}
        {body}
        OpFunctionEnd"""


def ladder(rungs):
    """Every block goes to the next two, so copying blocks would never end."""
    blocks = [Block(i, "ab"[i % 2]) for i in range(1, rungs + 3)]
    for i, block in enumerate(blocks):
        block.targets = tuple(blocks[i + 1:i + 3])
    blocks[0].merges = (blocks[-1],)
    return blocks[0]


def check(tool, entry, name, folder):
    """Returns whether spirv-val accepts the graph."""
    inputs = random.Random(name).sample(range(MASK), LANES)
    expected = [walk(entry, word) for word in inputs]
    module = build(module_text(entry), "spvasm", Path(folder, "graph.spv"))
    for each in (module, optimize(module, "--ssa-rewrite", "--skip-validation")):
        assert run(tool, each, inputs) == expected, f"{name}, {each.name}"
    return subprocess.run(["spirv-val", module], capture_output=True).returncode == 0


def main(tool, first=0, count=25):
    with tempfile.TemporaryDirectory() as folder:
        assert check(tool, ladder(300), "ladder", folder)
        valid = [check(tool, Generator(seed).graph(), f"seed {seed}", folder)
                 for seed in range(int(first), int(first) + int(count))]
    assert sum(valid) >= 0.8 * len(valid), f"only {sum(valid)} graphs are valid"


if __name__ == "__main__":
    main(*sys.argv[1:])
