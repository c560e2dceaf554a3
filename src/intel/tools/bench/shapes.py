"""Compute shaders of any size, as SPIR-V assembly. Nothing in them is dead or can be folded."""

import itertools
from typing import Callable

VARIABLES = 8

HEAD = '''\
OpCapability Shader
%std = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %array ArrayStride 4
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%array = OpTypeRuntimeArray %float
%block = OpTypeStruct %array
%to_block = OpTypePointer Uniform %block
%to_element = OpTypePointer Uniform %float
%to_input = OpTypePointer Input %uint
%to_variable = OpTypePointer Function %float
%buffer = OpVariable %to_block Uniform
%index = OpVariable %to_input Input
%zero = OpConstant %uint 0
'''


class Builder:
    """Keeps its values in variables, as compilers of GLSL do."""

    def __init__(self) -> None:
        self.ids = (f'%n{number}' for number in itertools.count())
        self.constants: list[str] = []
        self.body: list[str] = []
        self.variables = [self.value('OpVariable %to_variable Function') for _ in range(VARIABLES)]
        self.index = self.value('OpLoad %uint %index')
        for number, variable in enumerate(self.variables):
            self.store(variable, self.load(self.element(number)))

    def value(self, text: str) -> str:
        self.body.append(f'{(name := next(self.ids))} = {text}')
        return name

    def constant(self, text: str) -> str:
        self.constants.append(f'{(name := next(self.ids))} = OpConstant {text}')
        return name

    def new_float(self) -> str:
        return self.constant(f'%float {1.25 + len(self.constants) / 2 ** 20}')

    def element(self, offset: int) -> str:
        at = self.value(f'OpIAdd %uint {self.index} {self.constant(f"%uint {64 * offset}")}')
        return self.value(f'OpAccessChain %to_element %buffer %zero {at}')

    def load(self, pointer: str) -> str:
        return self.value(f'OpLoad %float {pointer}')

    def store(self, pointer: str, value: str) -> None:
        self.body.append(f'OpStore {pointer} {value}')

    def multiply_add(self, a: str, b: str, c: str) -> str:
        return self.value(f'OpFAdd %float {self.value(f"OpFMul %float {a} {b}")} {c}')

    def three_variables(self, step: int) -> list[str]:
        return [self.variables[(step + offset) % VARIABLES] for offset in (0, 3, 5)]

    def finish(self) -> str:
        for number, variable in enumerate(self.variables):
            self.store(self.element(number), self.load(variable))
        return '\n'.join([HEAD, *self.constants, '%main = OpFunction %void None %function',
                          '%entry = OpLabel', *self.body, 'OpReturn', 'OpFunctionEnd', ''])


def straight(b: Builder, instructions: int) -> None:
    for step in range(instructions // 2):
        variables = b.three_variables(step)
        value = b.multiply_add(*map(b.load, variables))
        b.store(variables[0], b.value(f'OpExtInst %float %std FMax {value} {b.new_float()}'))


def branchy(b: Builder, instructions: int) -> None:
    """Each branch touches memory, so that none can be flattened."""
    for step in range(instructions // 10):
        x, y, z = b.three_variables(step)
        then, otherwise, merge = itertools.islice(b.ids, 3)
        condition = b.value(f'OpFOrdGreaterThan %bool {b.load(x)} {b.load(y)}')
        b.body += [f'OpSelectionMerge {merge} None',
                   f'OpBranchConditional {condition} {then} {otherwise}', f'{then} = OpLabel']
        b.store(z, b.multiply_add(b.load(z), b.load(x), b.load(b.element(VARIABLES + step))))
        b.body += [f'OpBranch {merge}', f'{otherwise} = OpLabel']
        b.store(b.element(VARIABLES + step), b.load(z))
        b.store(x, b.value(f'OpFAdd %float {b.load(x)} {b.new_float()}'))
        b.body += [f'OpBranch {merge}', f'{merge} = OpLabel']


def pressure(b: Builder, instructions: int) -> None:
    """A chain that is read backwards, so that under any schedule all its values are live."""
    chain = [b.load(b.variables[0])]
    for _ in range(instructions // 3):
        scaled = b.value(f'OpFMul %float {chain[-1]} {b.new_float()}')
        chain.append(b.value(f'OpExtInst %float %std Sin {scaled}'))
    total = chain[-1]
    for value in reversed(chain):
        total = b.multiply_add(total, chain[-1], value)
    b.store(b.variables[0], total)


SHAPES: dict[str, Callable[[Builder, int], None]] = {
    'straight': straight, 'branchy': branchy, 'pressure': pressure}


def assembly(shape: str, instructions: int) -> str:
    builder = Builder()
    SHAPES[shape](builder, instructions)
    return builder.finish()
