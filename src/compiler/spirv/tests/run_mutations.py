"""Runs test_mutations on every case of the given files.

Usage: run_mutations.py TEST_MUTATIONS SEED ROUNDS FILE...
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from run_filecheck import build_case, split_cases


def main(tool, seed, rounds, *paths):
    cases = [(path, text) for path in map(Path, paths) for _, text in split_cases(path)]
    with tempfile.TemporaryDirectory() as folder:
        modules = [build_case(path, text, Path(folder, f"{number}.spv"))
                   for number, (path, text) in enumerate(cases) if "REFUSED" not in text]
        done = subprocess.run([tool, seed, rounds, *modules], stdout=subprocess.PIPE)
    if done.stdout:
        print("the damaged module:", done.stdout.hex())
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
