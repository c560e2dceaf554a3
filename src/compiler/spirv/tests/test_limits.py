"""Large and damaged modules: each is translated, or refused with its cause.

Usage: test_limits.py SPIRV2NIR
"""
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from spirv_testing import build, optimize, run

HEAD = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint n; };
"""


class Limits(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.module = Path(folder.name, "module.spv")

    def compile(self, source):
        return build(HEAD + source, "comp", self.module).read_bytes()

    def assert_refused(self, message):
        done = subprocess.run([TOOL, self.module], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stdout[:200] + done.stderr)
        self.assertRegex(done.stdout, message)

    def assert_maps(self, pairs):
        for given, wanted in pairs.items():
            self.assertEqual(run(TOOL, self.module, [given]), [wanted])

    def test_a_long_switch_does_not_nest(self):
        cases = "".join(f"case {i}: n += {i};{' break;' * (i % 4 == 3)}" for i in range(1000))
        self.compile(f"void main() {{ switch (n) {{ {cases} default: n = 7; }} }}")
        self.assert_maps({0: 6, 998: 2995, 1000: 7})

    def test_wide_phis_cost_in_proportion_to_their_length(self):
        names = [f"v{i}" for i in range(32)]
        cases = "".join(f"case {i}: {names[i % 32]} = {i}; break;" for i in range(1500))
        self.compile(f"void main() {{ uint {' = 1, '.join(names)} = 1; switch (n) {{ {cases} }}"
                     f"n = {' + '.join(names)}; }}")
        self.module = optimize(self.module, "--ssa-rewrite", "--skip-validation")
        self.assert_maps({0: 31, 700: 731, 1499: 1530, 1500: 32})

    def test_many_early_returns_do_not_nest(self):
        for guard in ("if (x == {0}) return {0} * 3;", "if (x > 0) if (x == {0}) return {0} * 3;"):
            guards = "".join(guard.format(i) for i in range(1000))
            self.compile(f"uint f(uint x) {{ {guards} return 1; }} void main() {{ n = f(n); }}")
            self.assert_maps({5: 15, 999: 2997, 1000: 1})

    def test_cases_and_early_returns_do_not_add_up_over_calls(self):
        cases = "".join(f"case {i}: x = {i * 3}; break;" for i in range(20))
        guards = "".join(f"if (x == {i}) return {i * 3};" for i in range(20))
        for body in (f"switch (x) {{ {cases} default: x = NEXT(x - 20); }} return x;",
                     f"{guards} return NEXT(x - 20);"):
            chain = "".join(f"uint f{i + 1}(uint x) {{ {body.replace('NEXT', f'f{i}')} }}"
                            for i in range(15))
            self.compile(f"uint f0(uint x) {{ return x; }} {chain} void main() {{ n = f15(n); }}")
            self.assert_maps({5: 15, 139: 57, 287: 21, 307: 7})

    def test_nesting(self):
        self.compile("void main() {" + "if (n > 0) " * 200 + "n = 9; }")
        self.assert_maps({0: 0, 1: 9})
        self.compile("void main() {" + "if (n > 0) " * 300 + "n = 9; }")
        self.assert_refused("control flow nests over 240 deep")

    def test_call_depth(self):
        chain = "".join(f"void f{i + 1}() {{ f{i}(); }}" for i in range(300))
        self.compile(f"void f0() {{ n++; }} {chain} void main() {{ f300(); }}")
        self.assert_refused("calls nest over 240 deep")

    def test_growth_by_inlining(self):
        chain = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}" for i in range(40))
        self.compile(f"void f0() {{}} {chain} void main() {{ f40(); }}")
        self.assert_refused(r"word \d+: .*inlined shader is over the limit")

    def test_growth_by_expansion(self):
        chain = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}" for i in range(20))
        self.compile(f"vec4 v; void f0() {{ v = asin(asin(asin(asin(v)))); }} {chain}"
                     "void main() { v = vec4(n, n + 1, n + 2, n + 3); f20(); }")
        self.assert_refused(r"word \d+: .*inlined shader has over 2097152 instructions")

    def test_composite_size(self):
        self.compile("void main() { uint a[1000][1000]; a[n][n] = 1; n = a[0][0]; }")
        self.assert_refused("has over 65536 words")

    def test_the_other_byte_order(self):
        data = self.compile("void main() { n = max(n, 4); }")
        count = len(data) // 4
        self.module.write_bytes(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data)))
        self.assert_maps({1: 4})

    def test_damage(self):
        data = self.compile("void main() { n++; }")
        end = len(data) // 4

        def with_word(index, word):
            return data[:4 * index] + struct.pack("<I", word) + data[4 * index + 4:]

        for damaged, message in [
            (b"", "word 0: not a SPIR-V module"),
            (HEAD.encode(), "word 0: not a SPIR-V module"),
            (data[:12], "word 3: .*truncated: it ends inside the header"),
            (data[:24], "word 5: .*truncated: it ends inside OpCapability"),
            (data[:28], "word 7: .*truncated: it has no function"),
            (data[:-1], f"word {end - 1}: .*truncated: it ends inside a word"),
            (data[:-4], f"word {end - 1}: .*truncated: it ends inside a function"),
            (with_word(1, 0x10700), "word 1: SPIR-V 1.7 is not supported"),
            (with_word(3, 1 << 30), "word 3: the id bound 1073741824 is over the limit"),
            (with_word(3, 1), "word 7: OpExtInstImport: id 1 is outside the bound 1"),
            (with_word(5, 17), "word 5: OpCapability cannot have 0 words"),
            (with_word(5, 0x2FFFF), "word 5: unknown opcode 65535"),
            (with_word(6, 7), r"word 5: capability Vector16 \(7\) is not supported"),
            (with_word(6, 6022), r"word 5: capability CooperativeMatrixKHR \(6022\)"),
        ]:
            with self.subTest(message):
                self.module.write_bytes(damaged)
                self.assert_refused(message)


if __name__ == "__main__":
    TOOL = sys.argv.pop(1)
    unittest.main()
