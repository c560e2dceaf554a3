"""The checks must be able to fail: each tester on input with a known fault.

usage: test_tools.py RUN-CASE RANDOM-PROGRAMS MUTANTS
"""
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUN_CASE, RANDOM_PROGRAMS, MUTANTS = sys.argv[1:4]

SHADER = """
--- comp glsl
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Result { float result[]; };
void main() { result[gl_LocalInvocationIndex] = 2.0; }
"""
VALIDATE = ["spirv-val", "--target-env", "vulkan1.2", "--scalar-block-layout"]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


class Tools(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check_case(self, text, status, message, *options):
        path = self.folder / "one.case"
        path.write_text(text)
        got, output = run(RUN_CASE, *options, path)
        self.assertIn(message, output)
        self.assertEqual(got, status, output)

    def test_wrong_values_fail_everywhere(self):
        case = "storage 0 0 0\ndispatch 1\nexpect 0 2.0 3.0" + SHADER
        self.check_case(case, 1, "word 1: got 1073741824 (0x40000000, 2)", "--interpreter")
        self.check_case(case, 1, "it fails in 132 of 132 configurations")

    def test_a_resource_without_an_expectation_must_not_change(self):
        case = "storage 0 0 0\nstorage 1 0\ndispatch 1\nexpect 1 0" + SHADER
        self.check_case(case, 1, "resource 0, word 0", "-p", "skl")

    def test_tolerance(self):
        case = "storage 0 0 0\ndispatch 1\ntolerance 0 {}\nexpect 0 2.01*2"
        self.check_case(case.format(7) + SHADER, 0, "1 cases passed", "-p", "tgl")
        self.check_case(case.format(8) + SHADER, 1, "1 failed", "-p", "tgl")

    def test_sabotage_that_no_case_notices(self):
        case = "storage 0 0 0\ndispatch 1\nexpect 0 2.0*2" + SHADER
        self.check_case(case, 1, "0 cases notice", "--sabotage", "stores")

    def test_bad_headers(self):
        for header, message in {
            "storage 0 1\n  2\nbuffer 1": "at 3:  unknown keyword 'buffer'",
            "storage 0 1x": "bad value '1x'",
            "storage 0 0*99999": "holds at most",
            "storage 0 1 2\nexpect 0 1": "needs exactly 2 values",
            "storage 0 1\nuniform 0 1": "binding 0 has two kinds",
            "expect 4 1": "no resource 4",
            "storage 0 1\ndispatch 1": "needs an expect line",
            "image 0 2 2 1 2 3\ndispatch 1\nexpect 0 .*3": "do not fill whole levels",
            "draw 2 2\nexpect colour .*4": "do not suit a draw",
        }.items():
            with self.subTest(header):
                self.check_case(header + SHADER, 1, message)

    def test_shader_errors_have_the_line_of_the_case(self):
        case = "storage 0 0 0\ndispatch 1\nexpect 0 0 0" + SHADER.replace("2.0", "two")
        self.check_case(case, 1, ":8: 'two' : undeclared identifier")

    def test_missing_file(self):
        status, output = run(RUN_CASE, self.folder / "absent")
        self.assertEqual(status, 1)
        self.assertIn("No such file", output)

    def test_random_programs_are_valid(self):
        status, output = run(RANDOM_PROGRAMS, "--seeds", "0..60", "--no-simulator",
                             "--write", self.folder)
        self.assertEqual(status, 0, output)
        for seed in range(60):
            module = self.folder / f"{seed}.spv"
            self.assertEqual(run(*VALIDATE, module), (0, ""))

    def test_random_programs_notice_sabotage_and_shrink(self):
        for sabotage in "terminate", "stores":
            command = [RANDOM_PROGRAMS, "-p", "tgl", "--sabotage", sabotage, "--seeds"]
            status, output = run(*command, "0..60")
            self.assertEqual(status, 1, output)
            failure = re.compile(r"FAIL seed (\d+) on the simulator \(frag, (\d+) instructions")
            seed, size = failure.search(output).groups()

            _, output = run(*command, seed, "--shrink", "--write", self.folder)
            self.assertLess(int(failure.search(output)[2]), int(size))
            module = self.folder / f"{seed}.spv"
            self.assertEqual(run(*VALIDATE, module), (0, ""))

    def test_mutants_notice_sabotage(self):
        case = Path(__file__).parent / "cases/demote/buffer-stores.case"
        module = self.folder / "mutant.spv"
        self.assertEqual(run(MUTANTS, "--seeds", "0", case)[0], 0)
        status, output = run(MUTANTS, "--seeds", "0", "--sabotage", "stores", "--write", module,
                             case)
        self.assertEqual(status, 1, output)
        self.assertIn("the simulator differs", output)
        self.assertEqual(run(*VALIDATE, module), (0, ""))

    def test_mutants_compare_only_what_is_defined(self):
        path = self.folder / "one.case"
        for body, reason in {
            "result[i] = 2.0 * result[i];": None,
            "result[0] = 2.0;": "invocations race",
            "result[i + 1] = 2.0;": "out of bounds",
            "result[i] = (result[i] + 0.1) * 3.0;": "an open value",
            "precise float x = 0.0 / (result[i] - 1.0); result[i] = x;": "an open value",
            "float x[2]; x[i] = 2.0; result[i] = x[0];": "an open value",
            "while (result[i] > 0.0) {}": "does not end",
        }.items():
            with self.subTest(body):
                path.write_text("storage 0 1.0*2\ndispatch 1\nexpect 0 2.0*2" + SHADER.replace(
                    "result[gl_LocalInvocationIndex] = 2.0;",
                    "uint i = gl_LocalInvocationIndex;" + body))
                status, output = run(MUTANTS, "--seeds", "0", path)
                self.assertIn(reason or "1 cases can be mutated", output)
                self.assertEqual(status, 1 if reason else 0, output)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
