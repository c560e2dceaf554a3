"""Each link in the README and the manual leads to a file, and to a heading if it names one."""

import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted((ROOT / 'docs').glob('*.md'))


def prose(page):
    return re.sub(r'^ *```.*?^ *```', '', page.read_text('utf-8'), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub derives them from headings."""
    return {re.sub(r'[^\w -]', '', heading).lower().replace(' ', '-')
            for heading in re.findall(r'^#+ (.*)', prose(page), re.MULTILINE)}


def links(page):
    targets = re.findall(r'\]\(([^)]*)\)', re.sub(r'`[^`]*`', '', prose(page)))
    return [target for target in targets if '://' not in target]


def resolves(page, link):
    name, _, anchor = link.partition('#')
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not resolves(page, link)]


class Links(unittest.TestCase):
    def test_each_link_resolves(self):
        for page in [ROOT / 'README.md', *PAGES]:
            with self.subTest(page.name):
                self.assertEqual(broken_links(page), [])

    def test_the_readme_leads_to_each_page(self):
        self.assertTrue(PAGES)
        self.assertEqual({f'docs/{page.name}' for page in PAGES} - set(links(ROOT / 'README.md')),
                         set())

    def test_broken_links_are_found(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, 'a.md')
            page.write_text('# `tarn run`, again\n```\n# code\n[x](fenced)\n```\n`[x](quoted)` '
                            '[`x`](a.md#tarn-run-again) [x](#code) [`x`](b.md) [x](a.md#b)\n')
            self.assertEqual(broken_links(page), ['#code', 'b.md', 'a.md#b'])


if __name__ == '__main__':
    unittest.main()
