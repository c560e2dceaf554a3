"""The tree keeps to the table of folders in docs/architecture.md, which is read from there."""

import posixpath
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Rules:
    def __init__(self, manual):
        self.uses = dict(re.findall(r'^\| `src/(\S+)` \|.*\| (.*) \|$', manual, re.MULTILINE))

    def folder_of(self, path):
        """A row that has rows below it stands only for the files directly in it."""
        folder = max((f for f in self.uses if path.startswith(f + '/')), key=len, default=None)
        is_parent = any(f.startswith(f'{folder}/') for f in self.uses)
        return None if is_parent and posixpath.dirname(path) != folder else folder

    def named(self, name):
        [folder] = [name] if name in self.uses else [f for f in self.uses if f.endswith('/' + name)]
        return folder

    def reach(self, folder):
        """The folders that it may use whole: its own, those of its row, and theirs in turn."""
        names = self.uses[folder].split(';')[0]
        if names == 'any':
            return set(self.uses)
        direct = [] if names == 'nothing' else map(self.named, names.split(', '))
        return {folder}.union(*map(self.reach, direct))

    def allows(self, folder, header):
        target = self.folder_of(header)
        narrow = re.search(r'; (\S+) through (.*)', self.uses[folder])
        return target in self.reach(folder) or bool(
            narrow and target == self.named(narrow[1]) and
            f'`{posixpath.basename(header)}`' in narrow[2])

    def faults(self, path, text):
        folder = self.folder_of(path)
        if not folder:
            return [f'{path} is in no folder of the table']
        if 'tests' in path.split('/'):
            return []
        faults = []
        for header in INCLUDE.findall(text):
            if header.startswith('..'):
                header = posixpath.normpath(posixpath.join(posixpath.dirname(path), header))
            if self.folder_of(header) and not self.allows(folder, header):
                faults.append(f'{path} may not include {header}')
            elif self.folder_of(header) and '/tests/' in header:
                faults.append(f'{path} is no test, and includes {header}')
        return faults


RULES = Rules((ROOT / 'docs/architecture.md').read_text())


class Layout(unittest.TestCase):
    maxDiff = None

    def test_each_folder_of_the_table_exists(self):
        self.assertEqual([f for f in RULES.uses if not (ROOT / 'src' / f).is_dir()], [])

    def test_the_tree_keeps_the_rules(self):
        files = [path for path in (ROOT / 'src').rglob('*')
                 if path.suffix in ('.c', '.h', '.py', '.mako')]
        self.assertGreater(len(files), 100)
        self.assertEqual([fault for path in files for fault in
                          RULES.faults(str(path.relative_to(ROOT / 'src')), path.read_text())], [])

    def test_breaches_are_found(self):
        for path, header in [
                ('intel/sim/a.c', 'compiler/nir/nir.h'), ('intel/sim/a.c', '../compiler/tarn.h'),
                ('intel/vulkan/a.c', 'intel/sim/sim.h'), ('util/a.c', 'intel/dev/gen_device.h'),
                ('intel/isa/a.c', 'intel/isa/tests/a.h'), ('compiler/new/a.c', 'stdio.h'),
                ('intel/new/a.c', 'stdio.h')]:
            self.assertEqual(len(RULES.faults(path, f'#include "{header}"\n')), 1, (path, header))


if __name__ == '__main__':
    unittest.main()
