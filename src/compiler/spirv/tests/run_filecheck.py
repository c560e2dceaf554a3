"""Checks what shaders translate to: run_filecheck.py SPIRV2NIR FILECHECK FILE

FILE is GLSL or SPIR-V assembly. Comment lines that start with `---` divide it
into cases; what precedes the first goes before each, and what follows `--- end`
after each. A case's output must satisfy its CHECK lines. `ARGS:` gives options
to spirv2nir and `BUILD:` to the compiler. `NEVER:` lists words that must not
occur outside the checked text. `REFUSED:` checks an error in place of the IR.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from spirv_testing import build


def options(name, text):
    return " ".join(re.findall(name + r": (.*)", text)).split()


def split_cases(path):
    """Gives the title and the whole text of each."""
    head, *cases = re.split(r"^(?=(?://|;) ---)", path.read_text(), flags=re.M)
    tail = cases.pop() if cases and "--- end" in cases[-1] else ""
    return [(case.partition("\n")[0], head + case + tail) for case in cases or [""]]


def build_case(path, text, output):
    return build(text, path.suffix[1:], output, options("BUILD", text))


def check_case(tool, filecheck, path, text, folder):
    """Returns what is wrong, if anything."""
    module = build_case(path, text, folder / "case.spv")
    done = subprocess.run([tool, *options("ARGS", text), module], capture_output=True, text=True)
    if done.returncode != ("REFUSED" in text):
        return f"exit status {done.returncode}\n{done.stdout}{done.stderr}"

    checks = folder / "checks"
    checks.write_text(text)
    return subprocess.run([filecheck, "--check-prefixes=CHECK,REFUSED", "--allow-unused-prefixes",
                           *(f"--implicit-check-not={word}" for word in options("NEVER", text)),
                           checks], input=done.stdout, capture_output=True, text=True).stderr


def main(tool, filecheck, path):
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for title, text in split_cases(Path(path)):
            if wrong := check_case(tool, filecheck, Path(path), text, Path(folder)):
                print(f"{path}: {title}\n{wrong}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
