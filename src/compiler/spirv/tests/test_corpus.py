"""Every module of a corpus gives valid NIR, or names a capability that we lack.

Usage: test_corpus.py SPIRV2NIR FOLDER
"""
import subprocess
import sys
from pathlib import Path

SKIPPED = 77


def main(tool, folder):
    modules = sorted(Path(folder).rglob("*.spv"))
    if not modules:
        return SKIPPED
    done = subprocess.run([tool, "--quiet", *modules], capture_output=True, text=True)
    if done.returncode not in (0, 1) or done.stderr:
        return f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
