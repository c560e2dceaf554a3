"""Random control flow must compute what a direct evaluation of its source does.

Usage: test_random_flow.py SPIRV2NIR [FIRST_SEED COUNT]

Each program runs as glslang writes it, with variables, and as spirv-opt leaves
it, with phis, wrappers to break out of and values that outlive their arms.
Every statement is a pair: its GLSL, and a function that does the same.
"""
import random
import sys
import tempfile
from pathlib import Path

from spirv_testing import build, optimize, run

LANES = 32
MASK = 0xFFFFFFFF
SCALARS = ("a", "b", "v.x", "v.y", "t[0]", "t[2]", "g")
STAGES = [("comp", f"layout(local_size_x = {LANES}) in;", "gl_LocalInvocationIndex"),
          ("frag", "", "uint(gl_FragCoord.x) * 2 + uint(gl_FragCoord.y)")]


class Discarded(Exception):
    pass


def discard(s):
    raise Discarded


class Generator:
    def __init__(self, seed, may_discard):
        self.may_discard = may_discard
        self.random = random.Random(seed)
        self.functions = []
        self.names = 0
        self.readable = list(SCALARS)

    def fresh_name(self):
        self.names += 1
        return f"n{self.names}"

    def place(self):
        """GLSL, and a function that gives the key in the state."""
        if self.random.random() < 0.1:
            return "v[b & 1u]", lambda s: "v." + "xy"[s["b"] & 1]
        if self.random.random() < 0.03:
            return "t[a % 3u]", lambda s: f"t[{s['a'] % 3}]"
        name = self.random.choice(SCALARS)
        return name, lambda s: name

    def value(self):
        x, y = self.random.choice(self.readable), self.random.choice(self.readable)
        k = self.random.randrange(1, 99)
        if self.random.random() < 0.15:
            return f"{k}u", lambda s: k
        return f"({x} * {k}u + ({y} >> 3))", lambda s: s[x] * k + (s[y] >> 3) & MASK

    def condition(self):
        text, value = self.value()
        n = self.random.randrange(2, 5)
        return f"{text} % {n}u == 0u", lambda s: value(s) % n == 0

    def assignment(self, depth, jumps):
        (target, key), (text, value) = self.place(), self.value()
        return f"{target} = {text};", lambda s: s.update({key(s): value(s)})

    def call(self, depth, jumps):
        if not self.functions:
            return self.assignment(depth, jumps)
        name, function = self.random.choice(self.functions)
        text, value = self.value()

        def do(s):
            result, s["b"], s["g"] = function(value(s), s["b"], s["g"])
            s["a"] = result
        return f"a = {name}({text}, b);", do

    def branch(self, depth, jumps):
        text, condition = self.condition()
        then_text, then = self.block(depth + 1, jumps)
        if self.random.random() < 0.5:
            return f"if ({text}) {then_text}", lambda s: then(s) if condition(s) else None
        else_text, otherwise = self.block(depth + 1, jumps)
        return (f"if ({text}) {then_text} else {else_text}",
                lambda s: then(s) if condition(s) else otherwise(s))

    def loop(self, depth, jumps):
        i, count = self.fresh_name(), self.random.randrange(1, 4)
        self.readable.append(i)
        body_text, body = self.block(depth + 1, ("break", "continue", "return"))
        self.readable.pop()
        text, first, count = self.random.choice([
            (f"for (uint {i} = 0u; {i} < {count}u; {i}++) {body_text}", 0, count),
            (f"uint {i} = 0u; do {body_text} while (++{i} < {count}u);", 0, count),
            (f"uint {i} = 0u; do {body_text} while (false);", 0, 1),
            (f"uint {i} = 0u; while (true) {{ if ({i}++ == {count}u) break; {body_text} }}",
             1, count),
        ])

        def do(s):
            for s[i] in range(first, first + count):
                jump = body(s)
                if jump in ("break", "return"):
                    return jump if jump == "return" else None
        return text, do

    def switch(self, depth, jumps):
        text, value = self.value()
        labels = self.random.sample([0, 1, 2, 3, "default"], self.random.randrange(1, 6))
        cases = []
        for label in labels:
            body_text, body = self.block(depth + 1, (*jumps, "break"))
            breaks = self.random.random() < 0.7
            if label != labels[-1] and self.random.random() < 0.15:
                body_text, body, breaks = "", lambda s: None, False
            head = label if label == "default" else f"case {label}u"
            cases.append((f"{head}: {body_text}{' break;' * breaks}", body, breaks))

        def do(s):
            chosen = value(s) % 5 if value(s) % 5 in labels else "default"
            for _, body, breaks in cases[labels.index(chosen):] if chosen in labels else []:
                jump = body(s)
                if jump or breaks:
                    return None if jump == "break" else jump
        return f"switch ({text} % 5u) {{ {' '.join(case[0] for case in cases)} }}", do

    def jump(self, jumps):
        if self.may_discard and self.random.random() < 0.15:
            return "discard;", discard
        kind = self.random.choice(jumps)
        if kind != "return":
            return f"{kind};", lambda s: kind
        text, value = self.value()
        return f"return {text};", lambda s: s.update(result=value(s)) or kind

    def temporary(self):
        name, (text, value) = self.fresh_name(), self.value()
        self.readable.append(name)
        return f"uint {name} = {text};", lambda s: s.update({name: value(s)})

    def block(self, depth, jumps):
        kinds = [self.assignment] * (2 + 2 * depth) + [self.call]
        if depth < 4:
            kinds += [self.branch, self.branch, self.branch, self.loop, self.switch]
        visible = len(self.readable)
        statements = [self.temporary() if self.random.random() < 0.15
                      else self.random.choice(kinds)(depth, jumps)
                      for _ in range(self.random.randrange(4) if depth else 4)]
        if depth and self.random.random() < 0.35:
            statements.append(self.jump(jumps))
        del self.readable[visible:]
        return ("{\n" + "\n".join(text for text, _ in statements) + "\n}",
                lambda s: next(filter(None, (do(s) for _, do in statements)), None))

    def function(self):
        name, (text, body) = self.fresh_name(), self.block(0, ("return",))

        def do(a, b, g):
            s = {"a": a, "b": b, "g": g, "v.x": a, "v.y": 5, "t[0]": b, "t[1]": 1, "t[2]": 2}
            if not body(s):
                s["result"] = sum(s[key] for key in ("a", "v.x", "v.y", "t[0]", "t[1]", "t[2]"))
            return s["result"] & MASK, s["b"], s["g"]
        self.functions.append((name, do))
        return f"""uint {name}(uint a, inout uint b) {{
            uvec2 v = uvec2(a, 5); uint t[3] = uint[](b, 1, 2); {text}
            return a + v.x + v.y + t[0] + t[1] + t[2]; }}"""


def outcome(function, words):
    try:
        return function(*words)
    except Discarded:
        return words


def check(tool, seed, folder):
    stage, layout, lane = STAGES[seed % 2]
    generator = Generator(seed, stage == "frag")
    functions = "\n".join(generator.function() for _ in range(3))
    name, evaluate = generator.functions[-1]
    source = f"""#version 450
        {layout}
        layout(binding = 0) buffer Data {{ uint data[][3]; }};
        uint g;
        {functions}
        void main() {{
            uint i = {lane}, b = data[i][1];
            g = data[i][2];
            uint result = {name}(data[i][0], b);
            data[i] = uint[](result, b, g);
        }}"""
    inputs = [[generator.random.getrandbits(32) for _ in range(3)] for _ in range(LANES)]
    expected = [word for words in inputs for word in outcome(evaluate, words)]

    module = build(source, stage, Path(folder, "flow.spv"))
    passes = [["-O"], ["--ssa-rewrite"], ["--ssa-rewrite", "--merge-blocks"]][seed % 3]
    for each in (module, optimize(module, *passes)):
        assert run(tool, each, sum(inputs, [])) == expected, f"seed {seed}, {each.name}:\n{source}"


def main(tool, first=0, count=15):
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(int(first), int(first) + int(count)):
            check(tool, seed, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
