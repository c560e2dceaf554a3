"""Source lines in listings, and the page of --html as Chromium shows it."""

import codecs
import html
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import EXAMPLE, ToolTest, run, tarn

MARKUP = '</script><img src=x onerror="document.title=1"><!-- &amp; @SCRIPT@ €'
WAVES = f'''#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data {{ uint count; float values[]; }};
void main() {{
\tfloat x = values[gl_LocalInvocationIndex]; // {MARKUP}
\tfor (uint i = 0; i < count; i++)
\t\tx = sin(x);
\tvalues[gl_LocalInvocationIndex] = x;
}}
'''

# Runs after the page's own script, acts as a reader would, and notes what is shown.
PROBE = '''<script>
const cells = selector => [...document.querySelectorAll(selector)].map(
  row => [...row.cells].map(cell => cell.textContent));
const state = () => ({
  source: cells('#source .related'), ir: cells('#ir .related'),
  assembly: cells('#assembly .related'), rows: cells('#source tr'), listing: cells('#assembly tr'),
  header: document.getElementById('statistics').textContent, title: document.title,
  images: document.images.length});
const click = (pane, text) => [...document.querySelectorAll(`#${pane} tr`)].find(
  row => row.textContent.includes(text)).click();
const press = (element, key) => element.dispatchEvent(
  new KeyboardEvent('keydown', {key, bubbles: true}));
const seen = {first: state()};
press(document.getElementById('shader'), 'ArrowUp');
seen.menu = state();
press(document.body, 'ArrowUp');
seen.unfocused = state();
click('source', '] = x;');
seen.store = state();
press(document.getElementById('source'), 'ArrowUp');
seen.above = state();
click('assembly', 'math.sin');
seen.sine = state();
for (const name of ['stripped', 'failed']) {
  const menu = document.getElementById('shader');
  menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
  menu.dispatchEvent(new Event('change'));
  seen[name] = state();
}
document.body.textContent = JSON.stringify(seen);
</script>'''


class Listing(ToolTest):
    def line_of(self, opcode, *arguments):
        """The comment that the first such instruction stands under."""
        text = self.succeed('compile', '-S', *arguments).decode(errors='replace')
        return re.findall('^// .*', text[:text.index(opcode)], re.MULTILINE)[-1]

    def test_glsl_and_hlsl(self):
        for text in WAVES.encode(), codecs.BOM_UTF8 + WAVES.replace('\n', '\r\n').encode():
            self.assertEqual(self.line_of('math.sin', self.write('d/a.comp', text)),
                             '// d/a.comp:7: x = sin(x);')
        self.write('a.frag.hlsl', 'float4 main(float4 c : COLOR0) : SV_Target {\nreturn sin(c);\n}')
        self.assertEqual(self.line_of('math.sin', 'a.frag.hlsl'),
                         '// a.frag.hlsl:2: return sin(c);')

    def test_an_include(self):
        self.write('d/wave.glsl', '// é\n// éé\nfloat wave(float x) {\n return sin(x);\n} // €\n')
        self.write('d/a.comp', WAVES.replace('sin(', 'wave(').replace(
            '\n', '\n#extension GL_GOOGLE_include_directive : require\n#include "wave.glsl"\n', 1))
        self.assertEqual(self.line_of('math.sin', 'd/a.comp'), '// d/wave.glsl:4: return sin(x);')

    def test_modules_with_either_kind_of_lines_or_none(self):
        self.write('a.comp', WAVES.replace('€', ''))
        for flag in '-g', '-gVS', '-g0':
            subprocess.run(['glslangValidator', '--quiet', '-V', flag, '-o', flag[1:], 'a.comp'],
                           check=True)
        self.assertEqual(self.line_of('math.sin', 'g'), '// a.comp:7: x = sin(x);')
        self.assertEqual(self.line_of('math.sin', 'gVS'), '// a.comp:7: x = sin(x);')
        plain = self.succeed('compile', '-S', 'g0')
        self.assertNotIn(b'//', plain)
        self.assertEqual(re.sub(rb'// .*\n', b'', self.succeed('compile', '-S', 'g')), plain)
        self.assertEqual(self.shaders('-S', 'g')[0]['assembly'], plain.decode())

    def test_text_that_glslang_damages_is_never_misquoted(self):
        for padding in range(4):
            self.write('a.comp', WAVES.replace('€', ' ' * padding + 'é') + '//é')
            self.assertEqual(self.line_of('math.sin', 'a.comp'), '// a.comp:7: x = sin(x);')
            subprocess.run(['glslangValidator', '--quiet', '-V', '-g', 'a.comp'], check=True)
            self.assertIn(self.line_of('math.sin', 'comp.spv'),
                          ['// a.comp:7: x = sin(x);', '// a.comp:7'])

    def test_a_line_directive_under_a_condition_is_never_misquoted(self):
        many = ''.join(f'#ifdef M{n}\n#line {n + 1}00\n#endif\n' for n in range(20))
        quote = ': x = sin(x);'
        for directives, place in [
                ('#if 0\n#line 50\n#endif', '10' + quote),
                ('#if(1)\n#line 50\n#endif//', '54' + quote),
                ('#ifdef A\n#line 5\n#endif', '10'), ('#ifndef A\n#line 5\n#endif', '9'),
                ('#if 0\n#line 20\n#elif 1\n#line 40\n#else\n#line 60\n#endif', '46' + quote),
                ('#if 1\n#line 20\n#if 0\n#line 40\n#endif\n#endif', '27' + quote),
                ('#if 1\n' + '#line 30\n' * 20 + '#endif', '34' + quote),
                ('#if 0\n#line 7\n#endif\n#line 5', '8' + quote),
                ('// \\\n#line 5', '9' + quote), ('#line 010', '11' + quote),
                ('#define N 5\n#line N', '8'), ('#line 3 + 1', '7'), (many, '68')]:
            with self.subTest(directives):
                self.write('a.comp', WAVES.replace('void main', directives + '\nvoid main'))
                self.assertEqual(self.line_of('math.sin', 'a.comp'), '// a.comp:' + place)

    def test_the_wait_for_an_output_is_on_the_line_that_computes_it(self):
        self.write('a.frag', """#version 450
            layout(binding = 0) uniform sampler2D picture;
            layout(location = 0) out vec4 colour;
            void main() {
                colour = texture(picture, gl_FragCoord.xy);
                colour.a = 1;
            }""")
        self.assertEqual(self.line_of('sendc', 'a.frag'),
                         '// a.frag:5: colour = texture(picture, gl_FragCoord.xy);')

    def test_a_quote_is_one_short_line(self):
        self.write('a.comp', WAVES.replace('sin(x);', 'sin(x);\t// \x1b' + '€' * 500))
        self.assertRegex(self.line_of('math.sin', 'a.comp'), r'sin\(x\); // \\x1b€{61}\.\.\.$')

    def test_a_quote_is_utf8_without_controls(self):
        comment = b'caf\xe9 \xc2\x9b \xc2\xa9 \xed\xa0\x80 \xc0\xaf \xe2\x82'
        self.write('a.comp', WAVES.encode().replace(b'sin(x);', b'sin(x); // ' + comment))
        self.assertEqual(self.line_of('math.sin', 'a.comp').partition('; // ')[2],
                         r'caf\xe9 \xc2\x9b © \xed\xa0\x80 \xc0\xaf \xe2\x82')


class Page(ToolTest):
    def browse(self, page):
        self.write('probe.html', page.replace('</body>', PROBE))
        result = run(['chromium', '--headless', '--no-sandbox', '--disable-gpu',
                      '--disable-dev-shm-usage', '--disable-background-networking',
                      '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND',
                      '--user-data-dir=profile', '--dump-dom',
                      Path('probe.html').resolve().as_uri()],
                     env={'HOME': os.getcwd()}, check=True)
        body = re.search('<body>(.*)</body>', result.stdout.decode(), re.DOTALL)[1]
        return json.loads(html.unescape(body))

    def test_in_a_browser(self):
        name = self.write('<img src=x>.comp', WAVES)
        result = self.refuse('gone: ', 'compile', '--html', 'page.html', '--json', '-S',
                             'gone', name, '--entry', 'main', self.stripped())
        shader = json.loads(result.stdout)['shaders'][1]
        page = Path('page.html').read_text()
        self.assertNotRegex(page, 'https?:|<link|<img')
        seen = self.browse(page)

        first = seen['first']
        self.assertEqual((first['title'], first['images']), (f'{name} - Tarn', 0))
        self.assertEqual([row[-1] for row in first['rows'][1:11]], [name, *WAVES.splitlines()])
        self.assertEqual([row[-1].split() for row in first['listing'][1:]],
                         [line.split() for line in shader['assembly'].splitlines()])
        figures = [[int(cell or 0) for cell in row[:4]] for row in first['rows'][1:] if row[1:]]
        cycles, registers, instructions, _ = zip(*figures)
        self.assertEqual((sum(cycles), sum(instructions)),
                         (shader['cycles'], shader['instructions']))
        self.assertEqual([count > 0 for count in registers[3:8]], [False] + [True] * 4)
        self.assertEqual(first['source'][0][0], str(max(cycles)))

        self.assertEqual(seen['menu'], first)
        self.assertEqual(int(seen['unfocused']['source'][0][3]), int(first['source'][0][3]) - 1)
        self.assertEqual([row[3] for row in seen['store']['source']], ['8'])
        self.assertIn('store', seen['store']['ir'][-1][-1])
        self.assertIn('send', seen['store']['assembly'][-1][-1])
        self.assertEqual([row[3] for row in seen['above']['source']], ['7'])
        self.assertEqual([row[3] for row in seen['sine']['source']], ['7'])
        self.assertEqual(['fsin' in row[-1] for row in seen['sine']['ir']], [True])
        self.assertIn('halt', str(seen['stripped']['listing']))
        self.assertIn('No such file', seen['failed']['header'])

    def stripped(self):
        subprocess.run(['glslangValidator', '--quiet', '-V', '-o', 'a.spv', EXAMPLE], check=True)
        return 'a.spv'

    def test_the_page_never_replaces_a_shader(self):
        self.write('a.comp', WAVES)
        os.rename(self.assemble(), 'blob')
        self.write('text', 'OpCapability Shader')
        for arguments in 'a.comp blob', 'blob a.comp', 'text ./text', '- --json blob':
            self.assertEqual(tarn('compile', '--html', *arguments.split()).returncode, 2)
        self.assertEqual(Path('a.comp').read_text(), WAVES)
        self.refuse('gone/a.html: cannot write', 'compile', '--html', 'gone/a.html', 'blob')


if __name__ == '__main__':
    unittest.main()
