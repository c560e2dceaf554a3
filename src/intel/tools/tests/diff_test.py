"""`tarn diff` pairs shaders, judges them and keeps limits."""

import codecs
import json
import unittest

from harness import EXAMPLE, ToolTest, tarn


def shader(file, **changes):
    return {'file': file, 'entry': 'main', 'stage': 'frag', 'simd': 16, 'instructions': 100,
            'sends': 4, 'loops': 0, 'spills': 0, 'fills': 0, 'cycles': 1000, **changes}


def document(shaders):
    return json.dumps({'format': 1, 'shaders': shaders}, indent=1)


class Diff(ToolTest):
    def diff(self, old, new, *options):
        result = tarn('diff', *options, self.write('old', document(old)),
                      self.write('new', document(new)))
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def test_real_compiles(self):
        self.write('old', self.succeed('compile', '--json', EXAMPLE))
        self.assertIn(b'0 helped, 0 hurt, 1 unchanged\n', self.succeed('diff', 'old', 'old'))
        narrow = self.succeed('compile', '--json', '--simd', '8', EXAMPLE)
        self.refuse('.*demote.frag: main .frag.: simd 16 -> 8 is past the limit simd=0',
                    'diff', '--max', 'simd=0', 'old', '-', input=narrow)

    def test_two_platforms_compare_with_a_note(self):
        for platform in 'skl', 'tgl':
            self.write(platform, self.succeed('compile', '--json', '-p', platform, EXAMPLE))
        self.assertIn(b'note: the old code is for tgl, and the new for skl\n',
                      self.succeed('diff', 'tgl', 'skl'))
        self.assertNotIn(b'note', self.succeed('diff', 'skl', 'skl'))

    def test_every_verdict_is_listed_and_only_pairs_are_summed(self):
        old = [*map(shader, ['same', 'better', 'worse', 'narrow', 'breaks', 'gone']),
               {'file': 'mended', 'error': 'x'}, {'file': 'bad', 'error': 'x'}]
        new = [shader('better', cycles=900, instructions=101), shader('worse', spills=2, cycles=1),
               shader('narrow', simd=8, instructions=60), shader('same'), shader('mended'),
               shader('a\nb'), {'file': 'breaks', 'error': 'why'}, {'file': 'bad', 'error': 'y'}]
        status, text, errors = self.diff(old, new)
        self.assertEqual((status, errors), (1, 'tarn: shaders that newly fail to compile: 1\n'))
        self.assertEqual(text.partition('\n\n')[0].splitlines(), [
            'helped: better: main (frag): cycles 1000 -> 900 (-10.00%), '
            'instructions 100 -> 101 (+1.00%)',
            'hurt: worse: main (frag): spills 0 -> 2, cycles 1000 -> 1 (-99.90%)',
            'hurt: narrow: main (frag): simd 16 -> 8, instructions 100 -> 60 (-40.00%)',
            'broken: breaks: why', 'repaired: mended: main (frag)', 'still broken: bad: y',
            r'added: a\x0ab: main (frag)', 'removed: gone: main (frag)'])
        self.assertRegex(text, r'\ninstructions +400 +361 +-9.75% +1 +1\n')
        self.assertIn('1 helped, 2 hurt, 1 unchanged, 1 broken, 1 repaired', text)

    def test_limits(self):
        old, new = [shader('a'), shader('b')], [shader('a', cycles=1007, spills=1), shader('b')]
        for options, status in [
                ('', 0), ('--max cycles=7', 0), ('--max cycles=6', 1), ('--max cycles=0.7%', 0),
                ('--max cycles=0.69%', 1), ('--max-total cycles=0.35%', 0),
                ('--max-total cycles=0.3%', 1), ('--max spills=900%', 1), ('--max fills=0%', 0),
                ('--max spills=0 --max sends=0', 1)]:
            with self.subTest(options):
                found, _, errors = self.diff(old, new, *options.split())
                self.assertEqual((found, errors.count('past the limit')), (status, status))
        self.assertEqual(self.diff(new, old, '--max=cycles=0', '--max-total=spills=0%')[0], 0)

    def test_bad_limits(self):
        for limit in 'speed=1', 'cycle=1', 'cycles', 'cycles=', 'cycles=-1', 'cycles=1,5', '=1':
            self.assertEqual(self.diff([], [], '--max', limit)[0], 2, limit)
        self.assertEqual(self.diff([], [], '--max-total', 'simd=0')[0], 2)

    def test_entry_points_and_repeats_pair_one_to_one(self):
        old = [shader('a'), shader('a', cycles=5), shader('a', stage='vert', cycles=6),
               shader('a', entry='b', cycles=7)]
        self.assertIn('0 hurt, 4 unchanged\n', self.diff(old, old[2:] + old[:2])[1])
        self.assertIn('0 unchanged, 1 broken\n', self.diff(old, [{'file': 'a', 'error': 'x'}])[1])

    def test_two_checkouts_pair_and_strangers_fail(self):
        old = [shader('/ci/base/s/a'), shader('/ci/base/s/deep/a')]
        self.assertIn('2 unchanged\n', self.diff(old, [shader('pr/a'), shader('pr/deep/a')])[1])
        status, _, errors = self.diff(old, [shader('b')], '--max', 'cycles=0')
        self.assertEqual(status, 1)
        self.assertIn('no compiled shader in common', errors)

    def test_a_shader_that_grew_is_found_under_any_name_of_its_folder(self):
        for old, new, note, rest in [
                ('A/fx/a A/fx/b', 'B/fx/a B/fx/b B/ui/c', 'A/ with B/', '1 unchanged, 1 added'),
                ('A/fx/a A/fx/b', 'C/fx/a C/b C/fx/b', 'A/ with C/', '1 unchanged, 1 added'),
                ('A/fx/a', 'C/fx/a C/a', 'A/ with C/', '0 unchanged, 1 added'),
                ('A/a A/fx/a', 'B/a', 'A/ with B/', '0 unchanged, 1 removed'),
                ('A/a lib/x', 'B/a lib/x lib/y', 'A/ with B/', '1 unchanged, 1 added'),
                ('fx/a /lib/x', '/pr/fx/a /lib/x', './ with /pr/', '1 unchanged'),
                ('A/a L/x L/y', 'B/a M/x M/y', 'A/ with B/', '2 unchanged'),
                ('D/fx/a D/x', './D//fx/./a D/x', None, '1 unchanged')]:
            with self.subTest(new):
                grown, *others = new.split()
                status, text, errors = self.diff(
                    [*map(shader, old.split())], [*map(shader, others), shader(grown, sends=5)],
                    '--max', 'sends=0')
                self.assertEqual(status, 1)
                self.assertIn(f'tarn: {grown}: main (frag): sends 4 -> 5', errors)
                self.assertIn(f'0 helped, 1 hurt, {rest}\n', text)
                self.assertEqual(f'note: comparing {note}\n' in text, 'note' in text)
                self.assertEqual('note' in text, bool(note))

    def test_namesakes_in_folders_that_both_have_are_strangers(self):
        both = [shader('water/b'), shader('fire/b')]
        text = self.diff([*both, shader('water/a')], [*both, shader('fire/a')])[1]
        self.assertIn('2 unchanged, 1 added, 1 removed\n', text)

    def test_files_as_they_are_saved(self):
        text = document([shader('a', later_key=1)])
        self.write('good', codecs.BOM_UTF8 + text.replace('\n', '\r\n').encode())
        self.succeed('diff', 'good', 'good')
        for content, complaint in [
                (text.encode('utf-16'), 'it has NUL bytes, as UTF-16'), ('', 'it is empty'),
                (text[:40], r'line \d+: '), ('[]', 'it is not what'),
                (text.replace('"format": 1', '"format": 2'), 'it is not what'),
                (document([3]), 'shader 1 has no valid "file"'),
                (document([shader('a', sends='4')]), 'shader 1 has no valid "sends"')]:
            self.refuse('bad: ' + complaint, 'diff', 'good', self.write('bad', content))


if __name__ == '__main__':
    unittest.main()
