"""Runs a .nir test: run_filecheck.py TARN_OPT FILECHECK FILE

The file's `; RUN: tarn-opt ARGUMENTS` line says how to run it. Lines of `; ---`
divide it into cases, each a shader of its own; what precedes the first is put
before every case. A case with `; ERROR: TEXT` must be refused with that text.
Otherwise its output must satisfy its CHECK lines, or with `; UNCHANGED` equal
its input, and must print the same when it is read back.
"""
import re
import subprocess
import sys
import tempfile


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True)


def check_case(tarn_opt, filecheck, text):
    """Returns what is wrong, if anything."""
    arguments = re.findall(r"; RUN: tarn-opt([^|%\n]*)", text)[-1].split()
    result = run([tarn_opt, *arguments, "-"], text)
    if error := re.search(r"; ERROR: (.*)", text):
        refused = result.returncode == 1 and error[1] in result.stderr
        return None if refused else f"expected '{error[1]}', got: {result.stderr}"
    if result.returncode:
        return result.stderr or f"exit status {result.returncode}"

    if run([tarn_opt, "-"], result.stdout).stdout != result.stdout:
        return f"this does not read back the same:\n{result.stdout}"
    if "; UNCHANGED" in text:
        same = run([tarn_opt, "-"], text).stdout == result.stdout
        return None if same else f"it changed to:\n{result.stdout}"

    with tempfile.NamedTemporaryFile("w", suffix=".nir") as checks:
        checks.write(text)
        checks.flush()
        checked = run([filecheck, checks.name], result.stdout)
    return checked.stderr if checked.returncode else None


def main(tarn_opt, filecheck, path):
    with open(path) as file:
        common, *cases = re.split(r"^(?=; ---)", file.read(), flags=re.M)

    failures = 0
    for case in cases or [""]:
        if wrong := check_case(tarn_opt, filecheck, common + case):
            print(f"{path}: {case.partition(chr(10))[0]}\n{wrong}")
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
